// Generated from the table of operations. To remake it: npm run types

export type ErrorCode =
  | 'ambiguous'
  | 'bad-json'
  | 'bad-key'
  | 'bad-value'
  | 'cancelled'
  | 'changed-source'
  | 'cluster-failed'
  | 'corrupt'
  | 'dimension-mismatch'
  | 'disk-full'
  | 'duplicate-key'
  | 'empty-input'
  | 'engine-crashed'
  | 'gpu-failed'
  | 'internal'
  | 'io-error'
  | 'limit-exceeded'
  | 'missing-field'
  | 'missing-image'
  | 'model-mismatch'
  | 'newer-format'
  | 'non-finite'
  | 'not-found'
  | 'out-of-memory'
  | 'output-busy'
  | 'output-conflict'
  | 'output-exists'
  | 'over-budget'
  | 'permission-denied'
  | 'setup-failed'
  | 'shape-mismatch'
  | 'truncated'
  | 'unavailable'
  | 'unknown-format'
  | 'unknown-key'
  | 'unsupported-format'
  | 'usage';

export interface Operations {
  /** Make a dataset of photos, annotations, shards, Parquet files or DBs, without copying them */
  'dataset create': {
    input: {
      /** Folders or zips of photos, annotations, conversations, shards, Parquet files or DBs */
      sources: string[];
      /** The dataset */
      out: string;
      /** The splits to take from a file that has several, such as train,restval */
      split?: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** What the files hold (default: told by their content) */
      task?: 'captions' | 'nlvr2' | 're' | 've' | 'vqa';
      /** The column of ids, by name or number, or # for the row's number (default: guessed) */
      idField?: string;
      /** The column of texts, several with commas, or a path such as qas[].question (default: guessed) */
      textField?: string;
      /** The column of image names or ids; for NLVR2 also LEFT,RIGHT (default: guessed) */
      imageField?: string;
      /** The column of labels or answers (default: guessed, or none) */
      targetField?: string;
      /** Where no column names the images: how many lines in a row describe one */
      perImage?: number;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** The folder or zip with the photos that annotations, conversations or DBs name */
      photos?: string;
    };
    result: {
      path: string;
      count: number;
      readAs: string[];
      photoCount: number;
      textCount: number;
      fields: string[];
      photoFolders: string[];
      missingPhotos: number;
      renamed: number;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      passedOver: {
        cause: string;
        path: string;
        unit: 'line' | 'row';
        count: number;
        ranges: [number, number][];
      }[];
      leftOut: {
        cause: string;
        count: number;
        names: string[];
      }[];
    };
  };
  /** Decode every photo, and find broken samples, duplicates and leaks */
  'dataset scan': {
    input: {
      /** The dataset */
      dataset: string;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** Another dataset, such as a test set; samples that it has too get the field leak */
      against?: string;
    };
    result: {
      path: string;
      count: number;
      unscanned: number;
      read: number;
      undecoded: number;
      problems: number;
      problemsByCode: Record<string, number>;
      duplicates: number;
      duplicateGroups: number;
      leaks: number;
    };
  };
  /** Count and list the samples that a filter keeps */
  'dataset list': {
    input: {
      /** The dataset */
      dataset: string;
      /** The field to sort by; -FIELD puts the highest first */
      sort?: string;
      /** List at most this many (default: 20; all with --json or --out) */
      limit?: number;
      /** Leave out this many before the first */
      offset?: number;
      /** Write the samples to a .csv, .json or .jsonl file; any other name gets their ids */
      out?: string;
      /** Replace the output if it exists */
      force?: boolean;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
    };
    result: {
      count: number;
      total: number;
      samples: {
        id: string;
        texts: string[];
        roles?: string[];
        photos: string[];
        boxes?: {
          label: string;
          x: number;
          y: number;
          width: number;
          height: number;
          photo: number;
        }[];
        fields: Record<string, unknown>;
        tags: string[];
      }[];
      path?: string;
      written?: number;
    };
  };
  /** Add or remove tags on the samples that a filter keeps */
  'dataset tag': {
    input: {
      /** The dataset */
      dataset: string;
      /** Tags to add */
      add?: string[];
      /** Tags to remove */
      remove?: string[];
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
    };
    result: {
      path: string;
      count: number;
      added: Record<string, number>;
      removed: Record<string, number>;
    };
  };
  /** Tell a dataset where its photos or shards have moved to */
  'dataset relink': {
    input: {
      /** The dataset */
      dataset: string;
      /** Where they were, or a folder above that */
      from: string;
      /** Where that is now */
      to: string;
    };
    result: {
      path: string;
      count: number;
    };
  };
  /** Set the field "score": the cosine of each sample's text and photo, or the mean over its pairs */
  'dataset score': {
    input: {
      /** The dataset */
      dataset: string;
      /** An id for each text vector: lines of text, a JSON list or npy */
      textIds?: string;
      /** An id for each image vector: lines of text, a JSON list or npy */
      imageIds?: string;
      /** What the text vectors' ids stand for (default: the one way that fits) */
      textIdsAre?: 'imageKey' | 'photo' | 'photoName' | 'position' | 'sample' | 'text';
      /** What the image vectors' ids stand for (default: the one way that fits) */
      imageIdsAre?: 'imageKey' | 'photo' | 'photoName' | 'position' | 'sample' | 'text';
      /** The column or array of the text vectors, where a file has several */
      textColumn?: string;
      /** The same for the image vectors */
      imageColumn?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Where the model runs */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** Vectors of the texts, in any format (default: the attached ones) */
      textVectors?: string;
      /** Vectors of the photos, in any format (default: the attached ones) */
      imageVectors?: string;
      /** In place of vectors: a model such as CLIP, on the Hugging Face hub or in a folder */
      model?: string;
    };
    result: {
      path: string;
      count: number;
      total: number;
      averaged: number;
      scores: {
        min: number;
        median: number;
        max: number;
      };
      textVectors: {
        path?: string;
        idsAre: 'imageKey' | 'photo' | 'photoName' | 'position' | 'sample' | 'text';
        ids: number;
        matched: number;
        ambiguous: number;
        unmatchedExamples: string[];
        samples: number;
        names?: {
          name: number;
          folder: number;
          extension: number;
          letterCase: number;
          cocoSplit: number;
          id: number;
        };
      };
      imageVectors: {
        path?: string;
        idsAre: 'imageKey' | 'photo' | 'photoName' | 'position' | 'sample' | 'text';
        ids: number;
        matched: number;
        ambiguous: number;
        unmatchedExamples: string[];
        samples: number;
        names?: {
          name: number;
          folder: number;
          extension: number;
          letterCase: number;
          cocoSplit: number;
          id: number;
        };
      };
      device?: string;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Link existing DBs, vectors, indexes, maps or plans to a dataset's samples */
  'dataset attach': {
    input: {
      /** The dataset */
      dataset: string;
      /** Image DBs, text DBs, vectors, indexes, maps or plans */
      paths: string[];
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** What the vectors were made from, where they do not say */
      of?: 'photos' | 'texts';
      /** What the ids stand for (default: the one way that fits) */
      idsAre?: 'imageKey' | 'photo' | 'photoName' | 'position' | 'sample' | 'text';
    };
    result: {
      path: string;
      total: number;
      attached: {
        kind: 'dataset' | 'image-db' | 'index' | 'map' | 'plan' | 'text-db' | 'vectors';
        path: string;
        modality?: 'image' | 'text';
        idsAre: 'imageKey' | 'photo' | 'photoName' | 'position' | 'sample' | 'text';
        ids: number;
        matched: number;
        ambiguous: number;
        unmatchedExamples: string[];
        samples: number;
        names?: {
          name: number;
          folder: number;
          extension: number;
          letterCase: number;
          cocoSplit: number;
          id: number;
        };
      }[];
    };
  };
  /** Make a dataset forget what is attached; no file is deleted */
  'dataset detach': {
    input: {
      /** The dataset */
      dataset: string;
      /** What to detach, even if it is gone */
      paths: string[];
    };
    result: {
      path: string;
      detached: string[];
    };
  };
  /** Write the samples that a filter keeps as shards, Parquet, an imagefolder or conversations */
  'dataset export': {
    input: {
      /** The dataset */
      dataset: string;
      /** The layout to write */
      format: 'conversations' | 'imagefolder' | 'parquet' | 'webdataset';
      /** The folder to write */
      out: string;
      /** The most samples in a shard, or its bytes with K, M or G (default: 10000 for webdataset, 500M for parquet) */
      shardSize?: number | string;
      /** The share of each random split, such as 0.8 0.1 0.1; duplicates stay on one side */
      fractions?: number[];
      /** The splits' names (default: train, validation, test) */
      names?: string[];
      /** Make a split of each value of this field */
      splitBy?: string;
      /** Write the samples in a random order */
      shuffle?: boolean;
      /** Makes anything random repeatable */
      seed?: number;
      /** An imagefolder's table (default: jsonl, unless Python's datasets would misread its types) */
      metadata?: 'jsonl' | 'parquet';
      /** For conversations made from captions: the question that each answers */
      prompt?: string;
      /** For conversations: copy no photo, and name each as the source did */
      keepPaths?: boolean;
      /** For the card (default: the dataset's name) */
      title?: string;
      /** For the card, in the Hub's words, such as cc-by-4.0 */
      license?: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Replace the output if it exists */
      force?: boolean;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
    };
    result: {
      path: string;
      format: 'conversations' | 'imagefolder' | 'parquet' | 'webdataset';
      count: number;
      total: number;
      bytes: number;
      splits: {
        name: string;
        count: number;
        bytes: number;
        files: {
          name: string;
          count: number;
        }[];
      }[];
      removed: {
        rule: string;
        removed: number;
      }[];
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Run a detector on photos, and keep every box in an image DB; a restart keeps what is done */
  'images extract': {
    input: {
      /** A dataset, a folder or zip of photos, or one photo */
      source: string;
      /** The folder that holds the variants; the DB is its variant "all" */
      out: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Run as Slurm jobs, and wait for them */
      slurm?: boolean;
      /** An option for sbatch, as in --sbatch=--partition=gpu; may be repeated */
      sbatch?: string[];
      /** Stop when the blocks are extracted, without writing the DB */
      blocksOnly?: boolean;
      /** This process's number, from 0 */
      rank?: number;
      /** How many processes share the work (default: from srun or torchrun) */
      world?: number;
      /** For Faster R-CNN: whose rule chooses the boxes (default: uniter) */
      rule?: 'lxmert' | 'uniter';
      /** Scale each photo until its short or its long side is this long, as in 600,1000 (default: the model's own) */
      inputSize?: string;
      /** Where the model runs */
      device?: 'auto' | 'cpu' | 'gpu';
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** Name each image PREFIX_<12-digit id>.npz, such as coco_train2014 */
      prefix?: string;
      /** Photos that are saved at once (default: 16, or 4 for Faster R-CNN) */
      blockSize?: number;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** A DETR model on the Hugging Face hub, a DETR or Faster R-CNN's folder, or an ONNX file */
      model?: string;
    };
    result: {
      path?: string;
      root: string;
      variant: string;
      count: number;
      dim?: number;
      bytes?: number;
      device?: string;
      detector: {
        name: string;
        kind: 'detr' | 'faster-rcnn' | 'onnx';
        rule?: 'lxmert' | 'uniter';
        inputSize?: [number, number];
        weights: string;
      };
      dataset?: string;
      renamed: number;
      blocks: {
        total: number;
        extracted: number;
        missing: number;
      };
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Build a variant of an image DB from region features */
  'images build': {
    input: {
      /** npz, npy, TSV, HDF5 or LMDB features, folders or archives of them, or an image DB */
      sources: string[];
      /** The folder that holds the variants; others in it are left alone */
      out: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** The type of a TSV's features, which the file does not state; float32 unless given */
      featureType?: 'float16' | 'float32' | 'float64';
      /** Keep boxes in their source order, even where it is not by confidence */
      keepOrder?: boolean;
      /** Name each image PREFIX_<12-digit id>.npz, such as coco_train2014 */
      prefix?: string;
      /** COCO JSON that gives the images' sizes, and names for bare ids */
      annotations?: string[];
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** A folder of the photos, on which the window draws the boxes */
      photos?: string;
    };
    result: {
      path: string;
      root: string;
      variant: string;
      count: number;
      dim: number;
      boxes: {
        min: number;
        max: number;
        mean: number;
        counts: number[];
      };
      bytes: number;
      renamed: number;
      dropped: {
        name: string;
        images: number;
      }[];
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Show the box counts and the size that a threshold gives, without building */
  'images thresholds': {
    input: {
      /** Features in any layout, or an image DB */
      source: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Name each image PREFIX_<12-digit id>.npz, such as coco_train2014 */
      prefix?: string;
      /** COCO JSON that gives the images' sizes, and names for bare ids */
      annotations?: string[];
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
    };
    result: {
      variant: string;
      bytes: number;
      limitedBy?: string;
      cached: boolean;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      count: number;
      histogram: {
        min: number;
        max: number;
        mean: number;
        counts: number[];
      };
      meanBoxes: number;
      shareAtMin: number;
      shareAtMax: number;
      shortImages: number;
      plainBytes: number;
      compressedBytes: number;
    };
  };
  /** Measure the size and read speed of the plain and the compressed variant on a sample */
  'images compression': {
    input: {
      /** Features in any layout, or an image DB */
      source: string;
      /** COCO JSON that gives the images' sizes, and names for bare ids */
      annotations?: string[];
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** How many images to measure, from the start */
      sample?: number;
    };
    result: {
      count: number;
      plain: {
        bytesPerImage: number;
        imagesPerSecond: number;
      };
      compressed: {
        bytesPerImage: number;
        imagesPerSecond: number;
      };
      sizeRatio: number;
      breakEvenBytesPerSecond?: number;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Build a text DB from captions, questions or other annotations */
  'text build': {
    input: {
      /** COCO, Karpathy, Flickr, Conceptual Captions, VQA, NLVR2, SNLI-VE or RefCOCO files, any table, or a dataset */
      files: string[];
      /** The text DB, by convention NAME.db */
      out: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** The splits to take from a file that has several, such as train,restval; else the COCO split of the images, such as val2014 */
      split?: string;
      /** Name each image PREFIX_<12-digit id>.npz, such as coco_train2014 */
      prefix?: string;
      /** What the files hold (default: told by their content) */
      task?: 'captions' | 'nlvr2' | 're' | 've' | 'vqa';
      /** The column of ids, by name or number, or # for the row's number (default: guessed) */
      idField?: string;
      /** The column of texts, several with commas, or a path such as qas[].question (default: guessed) */
      textField?: string;
      /** The column of image names or ids; for NLVR2 also LEFT,RIGHT (default: guessed) */
      imageField?: string;
      /** The column of labels or answers (default: guessed, or none) */
      targetField?: string;
      /** Where no column names the images: how many lines in a row describe one */
      perImage?: number;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** The image DB in which to find each image; a text without one is a bad item */
      images?: string;
      /** A model's name, a vocab.txt or a tokenizer.json */
      tokenizer?: string;
      /** For VQA: the table from answer to label, with which each record gets a target */
      answers?: string;
    };
    result: {
      path: string;
      count: number;
      task: 'captions' | 'nlvr2' | 're' | 've' | 'vqa';
      tokens: {
        min: number;
        max: number;
        mean: number;
        counts: number[];
      };
      bytes: number;
      images?: string;
      matched?: {
        name: number;
        folder: number;
        extension: number;
        letterCase: number;
        cocoSplit: number;
        id: number;
      };
      renamed: number;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      passedOver: {
        cause: string;
        path: string;
        unit: 'line' | 'row';
        count: number;
        ranges: [number, number][];
      }[];
    };
  };
  /** Show a file's columns and first rows, and which columns a build would use */
  'text preview': {
    input: {
      /** A table or another file of annotations */
      file: string;
      /** How many rows to show */
      rows?: number;
      /** What the files hold (default: told by their content) */
      task?: 'captions' | 'nlvr2' | 're' | 've' | 'vqa';
      /** The column of ids, by name or number, or # for the row's number (default: guessed) */
      idField?: string;
      /** The column of texts, several with commas, or a path such as qas[].question (default: guessed) */
      textField?: string;
      /** The column of image names or ids; for NLVR2 also LEFT,RIGHT (default: guessed) */
      imageField?: string;
      /** The column of labels or answers (default: guessed, or none) */
      targetField?: string;
      /** Where no column names the images: how many lines in a row describe one */
      perImage?: number;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
    };
    result: {
      format: string;
      task: 'captions' | 'nlvr2' | 're' | 've' | 'vqa';
      columns: string[];
      hasHeader: boolean;
      rows: string[][];
      mapping: {
        id?: string;
        text?: string;
        image?: string;
        target?: string;
      };
      takesFields: boolean;
      hasSplits: boolean;
      problem?: {
        message: string;
        code: ErrorCode;
        hint?: string;
      };
      passedOver: {
        cause: string;
        path: string;
        unit: 'line' | 'row';
        count: number;
        ranges: [number, number][];
      }[];
      badRows: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      rowsChecked?: number;
    };
  };
  /** Write a text DB's ids, images, lengths and texts as a CSV file for a spreadsheet */
  'text export': {
    input: {
      /** The text DB */
      text: string;
      /** The CSV file */
      out: string;
      /** Replace the output if it exists */
      force?: boolean;
    };
    result: {
      path: string;
      count: number;
      bytes: number;
    };
  };
  /** Plan batches under a token budget, and report padding and budget use */
  buckets: {
    input: {
      /** Text DBs, which are chained */
      text: string[];
      /** A batch's budget of tokens and boxes: the config's batch size */
      maxTokens: number;
      /** A fixed number of boxes for each image; no image DB is then needed */
      numBb?: number;
      /** uniter repeats UNITER's sampler; tight fills the budget */
      planner?: 'tight' | 'uniter';
      /** Leave out longer texts; -1 keeps all */
      maxTxtLen?: number;
      /** Batch sizes are multiples of this */
      multiple?: number;
      /** How many items are sorted together */
      bucketSize?: number;
      /** Drop each bucket's last batch, as training does */
      dropLast?: boolean;
      /** Give this many ranks the same number of batches */
      world?: number;
      /** The first epoch to plan. Each has other batches */
      epoch?: number;
      /** How many epochs to plan (default: 1) */
      epochs?: number;
      /** Stay within the budget whichever image ITM swaps in */
      worstCase?: boolean;
      /** NLVR2's two images: a row for each, or both in one */
      pairs?: 'paired' | 'triplet';
      /** Write the plan, with its batches of text ids */
      out?: string;
      /** Makes anything random repeatable */
      seed?: number;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** Image DBs that give the box counts (default: those of the text builds) */
      images?: string[];
    };
    result: {
      path?: string;
      stats: {
        batches: number;
        items: number;
        dropped: number;
        tooLong: number;
        droppedLast: number;
        tokens: number;
        paddedTokens: number;
        padding: number;
        budgetUse: number;
        lengths: {
          min: number;
          max: number;
          mean: number;
          counts: number[];
        };
        batchSizes: {
          min: number;
          max: number;
          mean: number;
          counts: number[];
        };
      };
      batchesByEpoch: number[];
      images: string[];
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Show or save one of a plan's batches as the trainer gets it */
  batch: {
    input: {
      /** A plan from "boxwood buckets --out" */
      plan: string;
      /** Which batch, counted from 0 */
      number?: number;
      /** Of which epoch (default: the plan's first) */
      epoch?: number;
      /** Which gather index to make */
      gather?: 'identity' | 'image-first' | 'uniter';
      /** Add the texts' targets, which are of this kind */
      targets?: 'answers' | 'class' | 'number';
      /** The width of --targets answers, such as 3129 */
      numAnswers?: number;
      /** Image DBs to read, in place of the plan's */
      images?: string[];
      /** Save the tensors as .npz */
      out?: string;
      /** Replace the output if it exists */
      force?: boolean;
    };
    result: {
      tensors: Record<
        string,
        {
          shape: number[];
          dtype:
            | 'bool'
            | 'float16'
            | 'float32'
            | 'float64'
            | 'int16'
            | 'int32'
            | 'int64'
            | 'int8'
            | 'uint16'
            | 'uint32'
            | 'uint64'
            | 'uint8';
          data?: (number | string)[];
        }
      >;
      file?: string;
      number: number;
      batches: number;
      ids: string[];
      rows: {
        text: number;
        boxes: number;
        padding: number;
        id: string;
        dataset: number;
        images: string[];
      }[];
    };
  };
  /** Write the Python file that gives a plan's batches to PyTorch */
  loader: {
    input: {
      /** The Python file */
      out: string;
      /** Replace the output if it exists */
      force?: boolean;
    };
    result: {
      path: string;
    };
  };
  /** Make a vector store, float16 rows by id, from vector files of any common format */
  'vectors import': {
    input: {
      /** Vector files, folders of them, stores or image DBs */
      files: string[];
      /** The store's folder */
      out: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** What a text file's first row is, where it reads 0, 1, 2, … (default: detected) */
      firstRow?: 'header' | 'vector';
      /** Add to the store if it exists */
      append?: boolean;
      /** Let a later vector replace an earlier one with the same id */
      allowOverwrite?: boolean;
      /** Join vectors that different models made */
      mixModels?: boolean;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** An id for each vector: lines of text, a JSON list or npy */
      ids?: string;
    };
    result: {
      path: string;
      count: number;
      dim: number;
      overwritten: number;
      bytes: number;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      passedOver: {
        cause: string;
        path: string;
        unit: 'line' | 'row';
        count: number;
        ranges: [number, number][];
      }[];
    };
  };
  /** Make a vector store from captions or photos with a model; a restart keeps what is done */
  'vectors embed': {
    input: {
      /** A dataset, a text DB, an annotation file or a folder of photos */
      source: string;
      /** The store's folder */
      out: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Run as Slurm jobs, and wait for them */
      slurm?: boolean;
      /** An option for sbatch, as in --sbatch=--partition=gpu; may be repeated */
      sbatch?: string[];
      /** Stop when the blocks are embedded, without writing the store */
      blocksOnly?: boolean;
      /** This process's number, from 0 */
      rank?: number;
      /** How many processes share the work (default: from srun or torchrun) */
      world?: number;
      /** How a model's token states become one vector (default: mean, or cls for a DINOv2 that is not in ONNX) */
      pooling?: 'cls' | 'mean';
      /** Where the model runs */
      device?: 'auto' | 'cpu' | 'gpu';
      /** An annotation table's column of ids */
      idField?: string;
      /** An annotation table's column of texts */
      textField?: string;
      /** The split to take from an annotation file that has several */
      split?: string;
      /** Items that the model gets at once */
      batchSize?: number;
      /** Items that are saved at once (default: 4096 texts or 256 photos) */
      blockSize?: number;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** A model on the Hugging Face hub, or its folder; CLIP finds photos by a text (default: Xenova/all-MiniLM-L6-v2 for texts, facebook/dinov2-small for photos) */
      model?: string;
      /** For a dataset: what to embed (default: its texts, or its photos if --model takes photos) */
      of?: 'photos' | 'texts';
    };
    result: {
      path?: string;
      count: number;
      dim?: number;
      modality: 'image' | 'text';
      model: string;
      device?: string;
      dataset?: string;
      blocks: {
        total: number;
        embedded: number;
        missing: number;
      };
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      passedOver: {
        cause: string;
        path: string;
        unit: 'line' | 'row';
        count: number;
        ranges: [number, number][];
      }[];
    };
  };
  /** Write a store, or any vector file, as npy, fvecs, safetensors or Megatron's pickle */
  'vectors export': {
    input: {
      /** A vector store or file */
      store: string;
      /** The file to write */
      out: string;
      /** What a text file's first row is, where it reads 0, 1, 2, … (default: detected) */
      firstRow?: 'header' | 'vector';
      /** Replace the output if it exists */
      force?: boolean;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** The file's format (default: as its name says) */
      format?: 'fvecs' | 'megatron' | 'npy' | 'safetensors' | 'tensors';
      /** Write Megatron's shard folder, NAME_tmp, for this many ranks */
      shards?: number;
    };
    result: {
      path: string;
      format: 'fvecs' | 'megatron' | 'npy' | 'safetensors' | 'tensors';
      count: number;
      dim: number;
      bytes: number;
      idsFile?: string;
    };
  };
  /** Join the shards that ranks saved, in rank order; an id in two of them is an error */
  'vectors merge': {
    input: {
      /** A folder of shards named by rank: 0.pkl, 1.pkl, … */
      folder: string;
      /** A store's folder, or a file: .pkl for Megatron, .npy, .fvecs or .safetensors */
      out: string;
      /** The number of ranks, so that a missing last shard is noticed */
      world?: number;
      /** Delete the shards once the output is safely written */
      removeShards?: boolean;
      /** Join vectors that different models made */
      mixModels?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
    };
    result: {
      path: string;
      count: number;
      dim: number;
      shards: number;
    };
  };
  /** Make a dataset that names each of some vectors, or of an index, from a list or a table */
  'vectors name': {
    input: {
      /** Vectors in any format, or an index */
      vectors: string;
      /** One name for each vector: lines of text, a JSON or npy list, or a table */
      names: string;
      /** The dataset */
      out: string;
      /** The folder or zip with the photos that it names */
      photos?: string;
      /** The column of ids, by name or number, or # for the row's number (default: guessed) */
      idField?: string;
      /** The column of texts, several with commas, or a path such as qas[].question (default: guessed) */
      textField?: string;
      /** The column of image names or ids; for NLVR2 also LEFT,RIGHT (default: guessed) */
      imageField?: string;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** Replace the output if it exists */
      force?: boolean;
    };
    result: {
      path: string;
      count: number;
      idsAre: 'imageKey' | 'photo' | 'photoName' | 'position' | 'sample' | 'text';
    };
  };
  /** Build a FAISS index: exact, tuned to a recall, or of any type */
  'index build': {
    input: {
      /** Vector files, folders of them, vector stores, image DBs, or a dataset with vectors */
      sources: string[];
      /** The folder that will hold index.faiss */
      out: string;
      /** Makes anything random repeatable */
      seed?: number;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Run as Slurm jobs, and wait for them */
      slurm?: boolean;
      /** An option for sbatch, as in --sbatch=--partition=gpu; may be repeated */
      sbatch?: string[];
      /** Stop a block-wise build after this step */
      phase?: 'encode' | 'merge' | 'train';
      /** This process's number, from 0 */
      rank?: number;
      /** How many processes share the work (default: from srun or torchrun) */
      world?: number;
      /** Where to compute */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Encode in blocks of this many vectors, which a restart keeps (default with ranks: 100000) */
      blockSize?: number;
      /** For a dataset with vectors of both: which to take */
      of?: 'photos' | 'texts';
      /** For a dataset with several sets of vectors: which to take */
      vectors?: string;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** An id for each vector: lines of text, a JSON list or npy */
      ids?: string;
      /** HNSW: candidates to keep while adding (default: 40) */
      efConstruction?: number;
      /** Vectors to train on (default: 64 a list, and at least 65,536) */
      trainSize?: number;
      /** IVF: lists to scan for each query (default: tuned) */
      nprobe?: number;
      /** HNSW: candidates to keep in a search (default: tuned) */
      efSearch?: number;
      /** Refined indexes: rank k times this many hits again (default: tuned) */
      kFactor?: number;
      /** Choose and tune an index to find this share of the true 10 nearest, such as 0.95 */
      recall?: number;
      /** The most that the index may take, such as 2G */
      memory?: number | string;
      /** A FAISS factory string, such as IVF1024,PQ32 */
      factory?: string;
      /** Tune with these queries, in place of held-out vectors */
      queries?: string;
      /** For an image DB: a vector for each image, or each region */
      pool?: 'mean' | 'regions';
      /** Inner product, cosine, or squared distance */
      metric?: 'cosine' | 'ip' | 'l2';
    };
    result: {
      path?: string;
      count: number;
      dim: number;
      factory: string;
      metric: 'cosine' | 'ip' | 'l2';
      firstId: string;
      device: string;
      bytes: number;
      tuning?: {
        k: number;
        queries: number;
        target: number;
        curve: {
          parameters: {
            nprobe?: number;
            efSearch?: number;
            kFactor?: number;
          };
          recall: number;
          msPerQuery: number;
        }[];
        contest?: {
          factory: string;
          cpuMsPerQuery?: number;
        }[];
        parameters: {
          nprobe?: number;
          efSearch?: number;
          kFactor?: number;
        };
        recall: number;
        msPerQuery: number;
      };
      blocks?: {
        total: number;
        encoded: number;
        missing: number;
      };
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Show the type and size of the index that a build would make */
  'index estimate': {
    input: {
      /** Vector files, folders of them, vector stores, image DBs, or a dataset with vectors */
      sources: string[];
      /** For a dataset with vectors of both: which to take */
      of?: 'photos' | 'texts';
      /** For a dataset with several sets of vectors: which to take */
      vectors?: string;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** An id for each vector: lines of text, a JSON list or npy */
      ids?: string;
      /** HNSW: candidates to keep while adding (default: 40) */
      efConstruction?: number;
      /** Vectors to train on (default: 64 a list, and at least 65,536) */
      trainSize?: number;
      /** IVF: lists to scan for each query (default: tuned) */
      nprobe?: number;
      /** HNSW: candidates to keep in a search (default: tuned) */
      efSearch?: number;
      /** Refined indexes: rank k times this many hits again (default: tuned) */
      kFactor?: number;
      /** Choose and tune an index to find this share of the true 10 nearest, such as 0.95 */
      recall?: number;
      /** The most that the index may take, such as 2G */
      memory?: number | string;
      /** A FAISS factory string, such as IVF1024,PQ32 */
      factory?: string;
      /** Tune with these queries, in place of held-out vectors */
      queries?: string;
      /** For an image DB: a vector for each image, or each region */
      pool?: 'mean' | 'regions';
      /** Inner product, cosine, or squared distance */
      metric?: 'cosine' | 'ip' | 'l2';
    };
    result: {
      count: number;
      dim: number;
      exact: boolean;
      exactBytes?: number;
      candidates?: {
        bytes?: number;
        factory: string;
      }[];
      bytes?: number;
      factory: string;
    };
  };
  /** Find the nearest vectors to each query, or to one that the index holds */
  'index search': {
    input: {
      /** An index's folder, or a FAISS file */
      index: string;
      /** Queries to search at once (default: 1024) */
      batchSize?: number;
      /** Where to compute */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Include each hit's stored vector in the JSON */
      reconstruct?: boolean;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** IVF: lists to scan for each query (default: tuned) */
      nprobe?: number;
      /** HNSW: candidates to keep in a search (default: tuned) */
      efSearch?: number;
      /** Refined indexes: rank k times this many hits again (default: tuned) */
      kFactor?: number;
      /** With --id: leave out the hits of the query's own photo or sample */
      skipOwn?: boolean;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** Search only among the ids in this file, or what this DB or store has */
      within?: string;
      /** Read texts, or photos, where a file could be either or hold vectors */
      of?: 'photos' | 'texts';
      /** A table's column of ids, for texts or photos */
      idField?: string;
      /** A table's column of texts */
      textField?: string;
      /** A file of vectors, texts or paths of photos, a text DB, or a folder of photos */
      queries?: string;
      /** Search with the stored vector that has this id */
      id?: string;
      /** Search with this text, embedded by the model that made the vectors */
      text?: string;
      /** Search with this photo, read by the model or detector that made the vectors */
      image?: string;
      /** Only this part of the photo, in pixels or in shares of its sides (default: among regions, the detector's most confident box) */
      box?: string;
      /** That model, if it has moved or the index does not record it */
      model?: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** The dataset that it is attached to (default: the one on record) */
      dataset?: string;
      /** Hits for each query */
      k?: number;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** Write a row for each hit to a .csv, .jsonl or .parquet file */
      out?: string;
    };
    result: {
      queries?: {
        id: string;
        text?: string;
        photo?: string;
      }[];
      path?: string;
      queryCount: number;
      hitCount: number;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      results: {
        score: number;
        vector?: {
          dtype:
            | 'bool'
            | 'float16'
            | 'float32'
            | 'float64'
            | 'int16'
            | 'int32'
            | 'int64'
            | 'int8'
            | 'uint16'
            | 'uint32'
            | 'uint64'
            | 'uint8';
          shape: number[];
          data: (number | string)[];
        };
        image?: string;
        region?: number;
        box?: number[];
        id: string;
        text?: string;
        sample?: string;
        photo?: string;
        texts?: string[];
        metadata?: Record<string, unknown>;
        sharedWith?: string[];
      }[][];
      metric: 'cosine' | 'ip' | 'l2' | 'other';
      device: string;
      searchMs: number;
      box?: number[];
    };
  };
  /** Add vectors, texts or photos to an index, without training it again */
  'index add': {
    input: {
      /** Vectors, image DBs, or texts or photos to embed with the index's model */
      sources: string[];
      /** An index's folder, or a FAISS file */
      index: string;
      /** The model for texts or photos, if it has moved or the index does not record it */
      model?: string;
      /** Where the model runs */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Read texts, or photos, where a file could be either or hold vectors */
      of?: 'photos' | 'texts';
      /** A table's column of ids, for texts or photos */
      idField?: string;
      /** A table's column of texts */
      textField?: string;
      /** For an image DB (default: as in the index's build) */
      pool?: 'mean' | 'regions';
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** An id for each vector: lines of text, a JSON list or npy */
      ids?: string;
    };
    result: {
      path: string;
      count: number;
      added: number;
      bytes: number;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      store?: string;
    };
  };
  /** Take vectors out of an index; a rebuild leaves them out too */
  'index remove': {
    input: {
      /** An index's folder, or a FAISS file */
      index: string;
      /** Remove these: a file with an id on each line, or a JSON list */
      ids?: string;
      /** Remove these ids */
      id?: string[];
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
    };
    result: {
      path: string;
      count: number;
      removed: number;
      bytes: number;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Build an index again from its recorded sources, as it was or as another type */
  'index rebuild': {
    input: {
      /** An index's folder, or a FAISS file */
      index: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Where to compute */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Encode in blocks of this many vectors, which a restart keeps (default with ranks: 100000) */
      blockSize?: number;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** HNSW: candidates to keep while adding (default: 40) */
      efConstruction?: number;
      /** Vectors to train on (default: 64 a list, and at least 65,536) */
      trainSize?: number;
      /** IVF: lists to scan for each query (default: tuned) */
      nprobe?: number;
      /** HNSW: candidates to keep in a search (default: tuned) */
      efSearch?: number;
      /** Refined indexes: rank k times this many hits again (default: tuned) */
      kFactor?: number;
      /** Choose and tune an index to find this share of the true 10 nearest, such as 0.95 */
      recall?: number;
      /** The most that the index may take, such as 2G */
      memory?: number | string;
      /** A FAISS factory string, such as IVF1024,PQ32 */
      factory?: string;
      /** Tune with these queries, in place of held-out vectors */
      queries?: string;
    };
    result: {
      changedSources: string[];
      passedOver: string[];
      path?: string;
      count: number;
      dim: number;
      factory: string;
      metric: 'cosine' | 'ip' | 'l2';
      firstId: string;
      device: string;
      bytes: number;
      tuning?: {
        k: number;
        queries: number;
        target: number;
        curve: {
          parameters: {
            nprobe?: number;
            efSearch?: number;
            kFactor?: number;
          };
          recall: number;
          msPerQuery: number;
        }[];
        contest?: {
          factory: string;
          cpuMsPerQuery?: number;
        }[];
        parameters: {
          nprobe?: number;
          efSearch?: number;
          kFactor?: number;
        };
        recall: number;
        msPerQuery: number;
      };
      blocks?: {
        total: number;
        encoded: number;
        missing: number;
      };
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Measure an index's recall against exact search, and its latency */
  'index eval': {
    input: {
      /** An index's folder, or a FAISS file */
      index: string;
      /** A file of query vectors */
      queries: string;
      /** Where to compute */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Threads to use (default: all cores) */
      threads?: number;
      /** IVF: lists to scan for each query (default: tuned) */
      nprobe?: number;
      /** HNSW: candidates to keep in a search (default: tuned) */
      efSearch?: number;
      /** Refined indexes: rank k times this many hits again (default: tuned) */
      kFactor?: number;
      /** Hits for each query */
      k?: number;
      /** The indexed vectors (default: the recorded sources) */
      vectors?: string[];
      /** An id for each of --vectors: lines of text, a JSON list or npy */
      ids?: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
    };
    result: {
      recall: number;
      nearestFound: number;
      k: number;
      queries: number;
      parameters: {
        nprobe?: number;
        efSearch?: number;
        kFactor?: number;
      };
      msPerQuery: number;
      latencyMs: {
        median: number;
        p99: number;
      };
    };
  };
  /** Measure R@1, 5 and 10 from texts to images and from images to texts */
  'retrieval eval': {
    input: {
      /** The text DB that pairs texts with images */
      text: string;
      /** A vector for each text: by id, or in the text DB's order */
      textVectors: string;
      /** A vector for each image: by key, or in the order in which texts first name them */
      imageVectors: string;
      /** Keeps each query's rank and best hits, for browsing */
      out?: string;
      /** Inner product, cosine, or squared distance */
      metric?: 'cosine' | 'ip' | 'l2';
      /** An id for each text vector: lines of text, a JSON list or npy */
      textIds?: string;
      /** An id for each image vector: lines of text, a JSON list or npy */
      imageIds?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** The array with the text vectors, where a file has several */
      textColumn?: string;
      /** The array with the image vectors, where a file has several */
      imageColumn?: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Where to compute */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
    };
    result: {
      metric: 'cosine' | 'ip' | 'l2';
      mean: number;
      text: string;
      textVectors: string;
      imageVectors: string;
      textIds?: string;
      imageIds?: string;
      textToImage: {
        r1: number;
        r5: number;
        r10: number;
        medianRank: number;
        meanRank: number;
        queries: number;
        ties: number;
      };
      imageToText: {
        r1: number;
        r5: number;
        r10: number;
        medianRank: number;
        meanRank: number;
        queries: number;
        ties: number;
      };
      path?: string;
      device: string;
    };
  };
  /** Find the closest wrong images for each text, and the closest wrong texts for each image */
  'retrieval mine': {
    input: {
      /** The folder for txt2hardimgs_rank0.json and img2hardtxts.json */
      out: string;
      /** The text DB that pairs texts with images */
      text: string;
      /** A vector for each text: by id, or in the text DB's order */
      textVectors: string;
      /** A vector for each image: by key, or in the order in which texts first name them */
      imageVectors: string;
      /** Negatives for each text and each image */
      negatives?: number;
      /** The closest, or a random draw among the closest, as in LightningDOT */
      pick?: 'hardest' | 'sample';
      /** Makes anything random repeatable */
      seed?: number;
      /** Inner product, cosine, or squared distance */
      metric?: 'cosine' | 'ip' | 'l2';
      /** An id for each text vector: lines of text, a JSON list or npy */
      textIds?: string;
      /** An id for each image vector: lines of text, a JSON list or npy */
      imageIds?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** The array with the text vectors, where a file has several */
      textColumn?: string;
      /** The array with the image vectors, where a file has several */
      imageColumn?: string;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Where to compute */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
    };
    result: {
      metric: 'cosine' | 'ip' | 'l2';
      negatives: number;
      pick: 'hardest' | 'sample';
      texts: number;
      images: number;
      text: string;
      textVectors: string;
      imageVectors: string;
      textIds?: string;
      imageIds?: string;
      path: string;
      device: string;
    };
  };
  /** Find near duplicates within a set of vectors, or leaks from one set into another */
  'retrieval duplicates': {
    input: {
      /** A vector file, a store, an image DB, or a dataset with vectors */
      source: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Allow vectors that different models made, if they share one space */
      mixModels?: boolean;
      /** Where to compute */
      device?: 'auto' | 'cpu' | 'gpu';
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** The dataset that it is attached to (default: the one on record) */
      dataset?: string;
      /** An id for each vector of the second set: lines of text, a JSON list or npy */
      againstIds?: string;
      /** For a dataset with vectors of both: which to take */
      of?: 'photos' | 'texts';
      /** For a dataset with several sets of vectors: which to take */
      vectors?: string;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** A second set, to find leaks */
      against?: string;
      /** The least score of a pair, or for l2 the most (default for cosine: 0.95) */
      threshold?: number;
      /** Inner product, cosine, or squared distance */
      metric?: 'cosine' | 'ip' | 'l2';
      /** Keeps the pairs, the groups and the ids to leave out */
      out?: string;
      /** Compare all pairs, or only those in near clusters; auto is exact up to 100,000 vectors */
      method?: 'auto' | 'clusters' | 'exact';
      /** Use clusters, and aim to find this share of the pairs (default: 0.99) */
      recall?: number;
      /** Use clusters, and measure the recall on this many vectors (default: 4000) */
      sample?: number;
      /** Makes anything random repeatable */
      seed?: number;
      /** An id for each vector: lines of text, a JSON list or npy */
      ids?: string;
    };
    result: {
      dataset?: string;
      duplicates?: number;
      leaks?: number;
      path?: string;
      pairs: {
        a: string;
        b: string;
        score: number;
      }[];
      device: string;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      source: string;
      against?: string;
      metric: 'cosine' | 'ip' | 'l2';
      threshold: number;
      count: number;
      vectors: number;
      affected: number;
      groups?: number;
      dropped?: number;
      listed?: number;
      method?: 'clusters' | 'exact';
      clusters?: number;
      probes?: number;
      recall?: null | number;
      sample?: {
        vectors: number;
        pairs: number;
        found: number;
        matched: number;
        complete: number;
      };
    };
  };
  /** Project vectors onto a plane, keeping neighbours near, for the window to show */
  map: {
    input: {
      /** Vectors, an index, an image DB, or a dataset with vectors */
      source: string;
      /** Where the map goes */
      out: string;
      /** The array that holds the vectors, where a file has several */
      column?: string;
      /** Where neighbours are searched */
      device?: 'auto' | 'cpu' | 'gpu';
      /** Makes anything random repeatable */
      seed?: number;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** For a dataset with vectors of both: which to take */
      of?: 'photos' | 'texts';
      /** For a dataset with several sets of vectors: which to take */
      vectors?: string;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** The most points; a larger source is sampled */
      sample?: number;
      /** The most points that shape the map; each other one is placed by its nearest among them (default: all, or 30000 if the sample may pass 100000) */
      laidOut?: number;
      /** What makes vectors neighbours (default: the index's metric, or cosine) */
      metric?: 'cosine' | 'ip' | 'l2';
      /** For an image DB: a point for each image, or for each region */
      pool?: 'mean' | 'regions';
    };
    result: {
      path: string;
      count: number;
      total: number;
      laidOut: number;
    };
  };
  /** Verify TFRecords, infer their schema, and give statistics for each feature */
  'records scan': {
    input: {
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Save the inferred schema here */
      saveSchema?: string;
      /** Files, folders, or patterns with *, ? and […] */
      sources?: string[];
      /** Instead: a folder of YYYY/MM/DD/HH folders */
      root?: string;
      /** Where the window ends, in UTC, itself left out: 2023/03/01/02 */
      end?: string;
      /** The window's length in hours */
      hours?: number;
      /** The window's length in days */
      days?: number;
      /** How many hours or days may have no data */
      missingOk?: number;
      /** Read only the first files, in the order of their names */
      maxFiles?: number;
      /** A schema file, which fixes types, lengths and defaults */
      schema?: string;
    };
    result: {
      count: number;
      counts: number[];
      features: Record<
        string,
        {
          dtype: 'bytes' | 'float32' | 'int64' | 'mixed' | 'none';
          length: number;
          present: number;
          missing: number;
          min?: number | string;
          max?: number | string;
          mean?: number;
          std?: number;
          zeros?: number;
          distinct?: [string, number][];
          minLength: number;
          maxLength: number;
          values: number;
          nonFinite: number;
          isPhoto: boolean;
        }
      >;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      files: string[];
      missing: string[];
      periods?: {
        folder: string;
        files: string[];
      }[];
      bytes: number;
    };
  };
  /** Turn TFRecords into an image DB, a text DB, a vector store or TFRecords; or a DB into TFRecords */
  'records convert': {
    input: {
      /** The file or folder to make */
      out: string;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** TFRecord files, folders or patterns; or one image DB or text DB */
      sources?: string[];
      /** What to make */
      to?: 'image-db' | 'text-db' | 'tfrecord' | 'vectors';
      /** The feature with each record's id, or an image's name */
      idField?: string;
      /** The feature with the vector, or with the region features */
      featuresField?: string;
      /** The feature with x1, y1, x2, y2 of each box */
      boxesField?: string;
      /** The feature with each box's confidence */
      confField?: string;
      /** The type of the numbers in a feature of raw bytes */
      bytesAs?: 'float16' | 'float32' | 'float64' | 'int32' | 'int64' | 'int8' | 'uint8';
      /** The feature with the text */
      textField?: string;
      /** The feature with the name or id of a text's image */
      imageField?: string;
      /** For a text DB: a model's name, a vocab.txt or a tokenizer.json */
      tokenizer?: string;
      /** For a text DB: the image DB in which to look images up */
      images?: string;
      /** Name each image PREFIX_<12-digit id>.npz, such as coco_train2014 */
      prefix?: string;
      /** For TFRecords (default: gzip if the name ends in .gz) */
      compression?: 'gzip' | 'none' | 'zlib';
      /** For TFRecords: make a folder of files with this many records */
      recordsPerFile?: number;
      /** Instead: a folder of YYYY/MM/DD/HH folders */
      root?: string;
      /** Where the window ends, in UTC, itself left out: 2023/03/01/02 */
      end?: string;
      /** The window's length in hours */
      hours?: number;
      /** The window's length in days */
      days?: number;
      /** How many hours or days may have no data */
      missingOk?: number;
      /** Read only the first files, in the order of their names */
      maxFiles?: number;
      /** A schema file, which fixes types, lengths and defaults */
      schema?: string;
    };
    result: {
      path: string;
      count: number;
      features: string[];
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      files: string[];
      missing: string[];
      periods?: {
        folder: string;
        files: string[];
      }[];
    };
  };
  /** Shuffle, shard, downsample and preprocess TFRecords into batches, saved as npz */
  'records batches': {
    input: {
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Where the batches go; without it they are only counted */
      out?: string;
      /** A recap pipeline's settings, in YAML or JSON */
      config?: string;
      /** The features to read (default: all) */
      features?: string[];
      /** The features that are labels */
      labels?: string[];
      /** Rows in each replica's batch (default: 1024) */
      batchSize?: number;
      /** The share of positive rows to keep; their weights make up for the rest */
      keepPositives?: number;
      /** The share of negative rows to keep; their weights make up for the rest */
      keepNegatives?: number;
      /** Records held for shuffling; 0 keeps their order (default: 1024) */
      shuffleBuffer?: number;
      /** How often to go through the data */
      passes?: number;
      /** Also write each pass's last, short batch */
      keepRemainder?: boolean;
      /** This replica's number, from 0 */
      rank?: number;
      /** The number of replicas */
      world?: number;
      /** Deal out records, which is even, or files, which is quicker */
      shard?: 'files' | 'records';
      /** No preprocessors and no labels, and weights of zero */
      inference?: boolean;
      /** Makes anything random repeatable */
      seed?: number;
      /** Files, folders, or patterns with *, ? and […] */
      sources?: string[];
      /** Instead: a folder of YYYY/MM/DD/HH folders */
      root?: string;
      /** Where the window ends, in UTC, itself left out: 2023/03/01/02 */
      end?: string;
      /** The window's length in hours */
      hours?: number;
      /** The window's length in days */
      days?: number;
      /** How many hours or days may have no data */
      missingOk?: number;
      /** Read only the first files, in the order of their names */
      maxFiles?: number;
      /** A schema file, which fixes types, lengths and defaults */
      schema?: string;
    };
    result: {
      folder?: string;
      count: number;
      batches: number;
      batchSize: number;
      recordsRead: number;
      remainder: number;
      features: Record<
        string,
        {
          dtype: string;
          shape: number[];
        }
      >;
      sparseFeatures?: string[];
      labelsBefore: {
        label: string;
        positives: number;
        negatives: number;
        weightedPositives: number;
        weightedNegatives: number;
      }[];
      labelsAfter: {
        label: string;
        positives: number;
        negatives: number;
        weightedPositives: number;
        weightedNegatives: number;
      }[];
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
      files: string[];
      missing: string[];
      periods?: {
        folder: string;
        files: string[];
      }[];
    };
  };
  /** Split vectors, or images with their captions, into balanced parts in graphlearn-for-pytorch's layout */
  partition: {
    input: {
      /** Vectors, or an image DB */
      source: string;
      /** Where the parts go */
      out: string;
      /** How many parts */
      parts: number;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Makes anything random repeatable */
      seed?: number;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** How nodes are dealt out */
      by?: 'cluster' | 'hash' | 'random' | 'range';
      /** The image DB's text DB, for a graph of images and captions */
      text?: string;
      /** An index of the same vectors, for edges to nearest neighbours */
      index?: string;
      /** Edges from each node, with --index */
      neighbours?: number;
      /** The end whose part gets an edge */
      edgesBy?: 'destination' | 'source';
      /** The type of the stored features */
      dtype?: 'float16' | 'float32';
      /** The array that holds the vectors, where a file has several */
      column?: string;
      /** Where neighbours are searched */
      device?: 'auto' | 'cpu' | 'gpu';
    };
    result: {
      parts: number;
      sizes: number[];
      count: number;
      nodes: {
        type: string;
        sizes: number[];
      }[];
      edges: {
        type: [string, string, string];
        count: number;
        cut: number;
      }[];
      edgeCount: number;
      cutEdges: number;
      path: string;
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Sample around some nodes across partitions, and merge the result into one subgraph */
  neighbourhood: {
    input: {
      /** A folder that "partition" or graphlearn wrote */
      partitions: string;
      /** The ids to start from (default: the first node) */
      nodes?: string[];
      /** Their type, where ids repeat between types */
      nodeType?: string;
      /** For each hop, the most edges of each type to follow from a node; -1 is all */
      fanout?: number[];
      /** Save the subgraph as npz */
      out?: string;
      /** Makes anything random repeatable */
      seed?: number;
      /** Replace the output if it exists */
      force?: boolean;
    };
    result: {
      nodes: {
        type: string;
        members: {
          node: number;
          id: string;
          part: number;
          hop: number;
        }[];
      }[];
      edges: {
        type: [string, string, string];
        row: number[];
        col: number[];
        eids: number[];
      }[];
    };
  };
  /** Describe anything Boxwood can read, or one record of it */
  inspect: {
    input: {
      /** A database, index, package or source; its content tells which */
      path: string;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** The column, array or tensor that holds the vectors, where a file has several */
      column?: string;
      /** The one that holds the ids: a name, first, last or none (default: detected) */
      idColumn?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** Show this record */
      key?: string;
    };
    result: {
      kind:
        | 'annotations'
        | 'arrays'
        | 'checkpoints'
        | 'dataset'
        | 'duplicates'
        | 'evaluation'
        | 'features'
        | 'image-db'
        | 'index'
        | 'lmdb'
        | 'map'
        | 'negatives'
        | 'package'
        | 'partitions'
        | 'plan'
        | 'records'
        | 'samples'
        | 'text-db'
        | 'vectors';
      path: string;
      key?: string;
      record?: unknown;
      title: string;
      count: number;
      dim?: number;
      dtype?: string;
      facts: [string, string][];
    };
  };
  /** Check datasets and databases, alone and against each other, and say how to fix what is wrong */
  check: {
    input: {
      /** Datasets, image DBs, text DBs or folders of them; also indexes, plans and packages */
      paths: string[];
      /** Also say whether this task of UNITER's can train on the DBs */
      for?: 'itm' | 'mlm' | 'mrc' | 'mrfr' | 'nlvr2' | 're' | 've' | 'vqa';
      /** Rebuild wrong side files from the records, and keep the old ones */
      repair?: boolean;
      /** With --repair: the tokenizer from which to rebuild meta.json */
      tokenizer?: string;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
    };
    result: {
      ok: boolean;
      errors: number;
      warnings: number;
      problems: {
        severity: 'error' | 'warning';
        code: string;
        message: string;
        summary: string;
        path: string;
        count: number;
        unit: 'attachment' | 'file' | 'image' | 'sample' | 'source' | 'text';
        examples: string[];
        fix: string;
        repairable: boolean;
        keys: string[];
      }[];
      checked: {
        path: string;
        kind?: string;
        count?: number;
      }[];
      repaired: {
        path: string;
        backup?: string;
      }[];
      training?: {
        task: 'itm' | 'mlm' | 'mrc' | 'mrfr' | 'nlvr2' | 're' | 've' | 'vqa';
        ready: boolean;
        unchecked?: 'image-db' | 'text-db';
      };
    };
  };
  /** Compare two databases by their decoded records */
  diff: {
    input: {
      /** An image DB or a text DB */
      a: string;
      /** Another of the same kind; what only this one holds counts as added */
      b: string;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
    };
    result: {
      kind: 'image-db' | 'text-db';
      a: string;
      b: string;
      equal: boolean;
      added: number;
      removed: number;
      changed: number;
      unchanged: number;
      keys: {
        added: string[];
        removed: string[];
        changed: string[];
      };
      changes: {
        key: string;
        fields: {
          name: string;
          detail: string;
        }[];
      }[];
      notes: string[];
    };
  };
  /** Copy part of a dataset, a DB or a vector store: by ids, by filters, or at random */
  subset: {
    input: {
      /** A dataset, an image DB, a text DB or a vector store */
      source: string;
      /** The new dataset, text DB or store, or the folder for the new image DB variant */
      out: string;
      /** Makes anything random repeatable */
      seed?: number;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** Draw this many at random; an image's texts stay together, and so do duplicates */
      count?: number;
      /** Draw this share at random */
      fraction?: number;
      /** Keep these: a file with an id on each line, or a JSON list */
      ids?: string;
      /** Keep these ids */
      id?: string[];
      /** Leave out the ids in this file */
      exclude?: string;
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** Leave out these ids */
      excludeId?: string[];
      /** Keep the texts whose images are in these image DBs */
      images?: string[];
      /** Keep the images that these text DBs use */
      usedBy?: string[];
      /** Leave out what shares an image with these DBs */
      disjointFrom?: string[];
      /** Keep images with at least this many boxes, or their texts */
      minBoxes?: number;
      /** Keep images with at most this many boxes, or their texts */
      maxBoxes?: number;
      /** Keep texts with at least this many tokens */
      minTokens?: number;
      /** Keep texts with at most this many tokens */
      maxTokens?: number;
      /** Keep keys or ids that match, in any case */
      keyPattern?: string;
      /** Keep texts that match, in any case */
      textPattern?: string;
      /** Keep texts with one of these labels or answers, by name or number */
      label?: string[];
      /** Add the other texts of each chosen text's image */
      wholeImages?: boolean;
      /** Keep the rest instead */
      invert?: boolean;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
    };
    result:
      | {
          kind: 'vectors';
          path: string;
          count: number;
          bytes: number;
          total: number;
          skipped: {
            item: string;
            code: ErrorCode;
            reason: string;
          }[];
        }
      | {
          total: number;
          skipped: {
            item: string;
            code: ErrorCode;
            reason: string;
          }[];
          kind: 'dataset' | 'image-db' | 'text-db';
          path: string;
          count: number;
          bytes: number;
        };
  };
  /** Join image DBs, or text DBs, into one */
  merge: {
    input: {
      /** DBs of one kind */
      sources: string[];
      /** The new text DB, or the folder in which to put the new image DB variant */
      out: string;
      /** Replace the output if it exists */
      force?: boolean;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** Where keys clash, keep the record of the first DB */
      keepFirst?: boolean;
    };
    result: {
      duplicates: number;
      kind: 'dataset' | 'image-db' | 'text-db';
      path: string;
      count: number;
      bytes: number;
    };
  };
  /** Divide a dataset or a DB into parts, at random or by id lists, keeping duplicates and an image's texts together */
  split: {
    input: {
      /** A dataset, an image DB or a text DB */
      source: string;
      /** The folder for the parts */
      out: string;
      /** Makes anything random repeatable */
      seed?: number;
      /** Go on past bad items, and list them */
      skipBad?: boolean;
      /** Replace the output if it exists */
      force?: boolean;
      /** Keep boxes with a confidence above this (default: 0.2) */
      confTh?: number;
      /** Keep at least this many boxes (default: 10) */
      minBb?: number;
      /** Keep at most this many boxes (default: 100) */
      maxBb?: number;
      /** A fixed number of boxes for each image, instead of a threshold */
      numBb?: number;
      /** Every box, instead of a threshold */
      keepAll?: boolean;
      /** The compressed variant: smaller, and slower to read */
      compress?: boolean;
      /** The share of each random part, such as 0.8 0.1 0.1 */
      fractions?: number[];
      /** This many random parts of equal size */
      parts?: number;
      /** A file of ids for each part; what none names goes to "rest" */
      lists?: string[];
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** The parts' names (default: train, val, test; part0, …; or the lists' names) */
      names?: string[];
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
    };
    result: {
      kind: 'dataset' | 'image-db' | 'text-db';
      path: string;
      count: number;
      parts: {
        kind: 'dataset' | 'image-db' | 'text-db';
        path: string;
        count: number;
        bytes: number;
        name: string;
      }[];
      skipped: {
        item: string;
        code: ErrorCode;
        reason: string;
      }[];
    };
  };
  /** Pack datasets into a tar with a manifest, checksums and a dataset card */
  export: {
    input: {
      /** Datasets (with their photos and attachments), DBs, indexes, plans and any other files */
      paths: string[];
      /** The tar file */
      out: string;
      /** Leave out the records in these id lists, and the texts of such images */
      exclude?: string[];
      /** Of the text files, such as gbk (default: Unicode or Windows-1252) */
      encoding?: string;
      /** The DB that each list is for (default: every DB) */
      excludeFrom?: string[];
      /** Replace the output if it exists */
      force?: boolean;
      /** A filter on a dataset's samples, such as "width >= 200 AND has_tag('good')" */
      where?: string;
      /** Of what the filter keeps, the share that is highest in a field, such as score:30% */
      top?: string;
      /** The card's title (default: the file's name) */
      title?: string;
      /** A paragraph for the card, in Markdown */
      description?: string;
      /** The licence that the card states */
      license?: string;
    };
    result: {
      path: string;
      bytes: number;
      count: number;
      datasets: {
        path: string;
        kind: string;
        count?: number;
        dim?: number;
        dtype?: string;
      }[];
      leftOut: {
        path: string;
        kind: string;
        count: number;
        total: number;
      }[];
      notPacked: {
        path: string;
        usedBy: string[];
      }[];
    };
  };
  /** Check a package against its manifest */
  verify: {
    input: {
      /** A package, packed or unpacked */
      path: string;
    };
    result: {
      ok: boolean;
      count: number;
      bytes: number;
      problems: {
        code: string;
        path: string;
        message: string;
      }[];
    };
  };
  /** Verify a package and write its files into a folder */
  unpack: {
    input: {
      /** A package */
      path: string;
      /** Where its files go */
      out: string;
      /** Replace the output if it exists */
      force?: boolean;
    };
    result: {
      path: string;
      count: number;
      bytes: number;
      contents: {
        path: string;
        kind: string;
      }[];
    };
  };
  /** Write a synthetic sample, and the recipe that builds it */
  sample: {
    input: {
      /** Where the sample goes */
      out: string;
      /** How many scenes to draw */
      count?: number;
      /** Makes anything random repeatable */
      seed?: number;
      /** Replace the output if it exists */
      force?: boolean;
      /** Threads to use (default: all cores) */
      threads?: number;
    };
    result: {
      folder: string;
      recipe: string;
      count: number;
    };
  };
  /** Replay a recipe, skipping steps whose inputs and options are unchanged */
  run: {
    input: {
      /** A JSON list of steps */
      recipe: string;
      /** Threads to use (default: all cores) */
      threads?: number;
      /** Run as Slurm jobs, and wait for them */
      slurm?: boolean;
      /** An option for sbatch, as in --sbatch=--partition=gpu; may be repeated */
      sbatch?: string[];
      /** Run every step, and replace outputs that this recipe did not make */
      force?: boolean;
    };
    result: {
      steps: {
        operation: string;
        status: 'done' | 'failed' | 'skipped';
        path?: string;
        input: Record<string, unknown>;
        result: unknown;
      }[];
    };
  };
  /** Report runtimes, backends and devices, with a remedy for each problem */
  doctor: {
    input: Record<string, never>;
    result: {
      version: string;
      engine: string;
      simd: string;
      devices: (
        | {
            type: 'cpu';
            name: string;
          }
        | {
            type: 'gpu';
            name: string;
            engine: 'cuda' | 'webgpu';
            software: boolean;
          }
      )[];
      checks: {
        name: string;
        status: 'error' | 'ok' | 'warning';
        detail: string;
        remedy?: string;
      }[];
    };
  };
}
