import { addonLoader } from './load.ts';

export interface DeflateCodec {
  /** False unless the stream is valid and fills `target` exactly. */
  inflate(source: Uint8Array, target: Uint8Array): boolean;
  /** The bytes written, or 0 if they do not fit. */
  deflate(source: Uint8Array, target: Uint8Array): number;
  crc32(bytes: Uint8Array, earlier: number): number;
}

/** `BoxRule` in record-cutter.h, and the encoding. */
export interface ConverterSettings {
  mode: 'all' | 'fixed' | 'threshold';
  minBoxes: number;
  maxBoxes: number;
  halfThreshold: number;
  floatThreshold: number;
  doubleThreshold: number;
  keepOrder: boolean;
  compressed: boolean;
  edgeTolerance: number;
}

export interface ConvertedImage {
  /** The encoded record. */
  bytes: Uint8Array;
  nbb: number;
  /** True if the boxes had to be sorted by confidence. */
  reordered: boolean;
  hasBoxOutside: boolean;
}

export interface CutRecord extends ConvertedImage {
  /** Of the arrays' values alone, as they are stored before any compression. */
  arrayBytes: number;
}

/** Each job fills `room` and `facts` as image-converter.cc says, and gives the count of images, or why there is none. */
export interface ImageConverter {
  fromNpz(room: Uint8Array, facts: Uint32Array, paths: string[]): Promise<number>;
  fromTsv(
    room: Uint8Array,
    facts: Uint32Array,
    path: string,
    start: number,
    end: number,
    hasLabels: boolean,
  ): Promise<number>;
  close(): void;
}

export interface Move {
  from: string;
  to: string;
  /** Swaps the two paths, instead of renaming one to the other. */
  swap?: boolean;
}

/** The C++ in `core/native/kernels`. */
export interface Kernels {
  simd: 'plain' | 'avx2' | 'avx512' | 'neon';
  libdeflate?: DeflateCodec;
  /** Our own inflater alone, where the CPU can run it. Also false for a valid stream that does not suit it. */
  inflateDense?: DeflateCodec['inflate'];
  /** Undefined for a faulty record. It can compress only where there is `libdeflate`. */
  cutRecord(
    arrays: { name: string; descr: string; shape: number[]; bytes: Uint8Array }[],
    settings: ConverterSettings,
  ): CutRecord | undefined;
  ImageConverter?: new (settings: ConverterSettings, threads: number) => ImageConverter;
  /** Deflates without matches. The bytes written, or 0 if the data is too repetitive for that or does not fit. */
  deflateFloats(source: Uint8Array, target: Uint8Array): number;
  floatsToHalves(floats: NodeJS.TypedArray, halves: NodeJS.TypedArray): void;
  halvesToFloats(halves: NodeJS.TypedArray, floats: NodeJS.TypedArray): void;
  /** The index of the first NaN or infinity, or -1. */
  findNonFinite(values: NodeJS.TypedArray, bytesPerValue: number): number;
  /** Takes an exclusive lock that ends with the descriptor or the process. False if another holds it. */
  tryLock(descriptor: number): boolean;
  /** On Linux, frees the page cache of a stretch of a file, as far as the disk has it. */
  dropFromCache(descriptor: number, start: number, length: number): void;
  /**
   * Asks Linux for pages of this size behind `bytes`, whose content is lost. Returns where the first starts, or undefined
   * if it was not granted.
   */
  useLargePages(bytes: Uint8Array, pageBytes: number): number | undefined;
  /** Makes all the moves, even if this process is killed among them, or makes none and returns the error's number. */
  moveTogether(moves: Move[]): number;
  /** On Linux, has this process killed when its parent is, so that a killed launcher leaves no engine behind. */
  dieWithParent(): void;
  /** What native code prints to `stderr` goes to this descriptor from now on. */
  sendNativeErrorsTo(descriptor: number): void;
}

export const kernels: () => Kernels = addonLoader('kernels');
