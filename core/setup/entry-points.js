// Each of these becomes one file of the bundle, named after its key.

/** Programs that run as processes. */
export const ENGINES = {
  cli: 'core/cli/main.ts',
  cuda: 'core/compute/gpu/cuda-main.ts',
  operations: 'core/operations/engine-main.ts',
};

/** Modules that run as worker threads, by the name that they give to `defineTask`. */
export const TASKS = {
  compareRecords: 'core/tools/checking/compare-records.ts',
  convertImages: 'core/data/images/convert.ts',
  detectRegions: 'core/tools/extraction/detect-regions.ts',
  encodeSamples: 'core/tools/exporting/encode.ts',
  encodeTexts: 'core/data/text/encode.ts',
  examineImages: 'core/tools/checking/examine-image.ts',
  examinePhotos: 'core/tools/scanning/examine-files.ts',
  examineTexts: 'core/tools/checking/examine-text.ts',
  poolImages: 'core/data/vectors/sources/image-vectors.ts',
  readImageFacts: 'core/data/images/read-confidences.ts',
  readPreview: 'core/tools/browsing/threshold-sample.ts',
  readShard: 'core/tools/importing/shards/read-shard.ts',
  scanFile: 'core/data/tfrecords/scan.ts',
  sortOutPhotos: 'core/tools/scanning/sort-out.ts',
  sortRows: 'core/tools/browsing/sort-rows.ts',
  writeScenes: 'core/tools/sample/write-sample.ts',
};
