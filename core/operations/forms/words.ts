// What forms call a field, where the command line's name or help would not do. A key is `field` or `operation: field`.
import { TASK_TITLES } from '../../data/text/tasks.ts';
import { describeOperation, type Operation } from '../operation.ts';
import type { FieldSpec, OperationSpec } from '../spec.ts';

/** A label alone, or with a hint. */
type Words = string | [label: string | undefined, hint: string];

const hint = (text: string): Words => [undefined, text];
const BLOCK_SIZE = hint('Vectors that are encoded at once. A restart keeps the finished blocks');

const WORDS: Record<string, Words | undefined> = {
  againstIds: 'Ids of the second set',
  allowOverwrite: 'Replace repeated ids',
  append: ['Add to an existing store', ''],
  blocksOnly: 'Stop before merging',
  bytesAs: 'Type of raw bytes',
  compress: hint('Smaller on disk, and slower to read'),
  confField: 'Confidence field',
  count: 'How many',
  dropLast: 'Drop last batches',
  edgesBy: ['An edge goes with', 'Decides which part gets an edge between two parts'],
  efConstruction: ['Candidates while adding', "HNSW's efConstruction; more is slower, and finds more"],
  efSearch: ['Candidates in a search', "HNSW's efSearch; more is slower, and finds more"],
  encoding: ['Text encoding', 'Such as gbk or shift_jis'],
  end: 'End of the period',
  fanout: ['Edges at each hop', 'The most of each type to follow from a node, such as 10 5; -1 follows all'],
  fraction: ['Share', 'From 0 to 1, such as 0.1'],
  ids: 'Id list',
  idsAre: ['Ids stand for', ''],
  imageIdsAre: ['Image ids stand for', ''],
  textIdsAre: ['Text ids stand for', ''],
  inference: 'For inference',
  invert: ['Keep the rest instead', 'Copies what these choices would leave out'],
  keepAll: hint(''),
  keepOrder: ['Keep the order of boxes', 'As in the source, even where that is not by confidence'],
  keepPaths: "Keep the source's photo paths",
  keepRemainder: 'Keep short batches',
  keyPattern: ['Ids that match', 'A regular expression; case is ignored'],
  textPattern: ['Texts that match', 'A regular expression; case is ignored'],
  label: 'With these labels',
  limit: ['Samples to list', '20 unless given; a file gets all'],
  maxBb: hint(''),
  minBb: hint(''),
  confTh: hint(''),
  numBb: hint(''),
  maxBoxes: 'Most boxes',
  minBoxes: 'Fewest boxes',
  maxTokens: 'Most tokens',
  minTokens: 'Fewest tokens',
  maxFiles: 'Most files',
  metric: hint('How closeness is scored. Cosine ignores the lengths of vectors'),
  mixModels: ['Allow several models', 'Only sound if their vectors share one space'],
  multiple: ['Batch size step', 'Each batch has a multiple of this many items'],
  nprobe: ['Lists to search', "IVF's nprobe; more is slower, and finds more"],
  offset: 'Samples to pass over',
  phase: ['Stop after', 'For a build in blocks'],
  pick: 'Which negatives',
  pool: ['One vector for each', "For an image DB. A whole photo's vector is the mean of its regions"],
  pooling: 'Vector from tokens',
  prefix: hint('With coco_train2014, image 9 is coco_train2014_000000000009.npz'),
  reconstruct: ['Include stored vectors', ''],
  removeShards: hint('Once the output is safely written'),
  root: ['Folder of hours', 'In place of sources: a folder of YYYY/MM/DD/HH folders'],
  sbatch: hint('One in each row, as sbatch takes it'),
  seed: ['Random seed', 'The same number gives the same result'],
  shard: 'Replicas share',
  skipBad: hint('They are listed afterwards. Otherwise the first one stops the job'),
  skipOwn: hint('For a search by id: no hits from its own photo or sample'),
  sort: ['Sort by', 'A field. With a minus before it, the highest comes first'],
  threads: hint(''),
  top: hint('Of those, only the highest in a field, such as score:30%'),
  trainSize: 'Training vectors',
  where: hint(`Such as width >= 200 AND has_tag('good')`),
  wholeImages: "Keep an image's texts together",
  within: 'Only these ids',
  world: 'Processes',
  'batch: numAnswers': ['Number of answers', 'The width of the targets, such as 3129'],
  'batch: plan': hint(''),
  'buckets: epoch': ['First epoch', 'Each has other batches'],
  'buckets: epochs': hint('Each gets its own shuffle'),
  'buckets: images': hint('For the box counts. Without any, the one that each text DB was built with'),
  'buckets: maxTokens': hint("Tokens and boxes in one batch: the trainer's batch size"),
  'buckets: maxTxtLen': hint('In tokens. Longer ones are dropped; -1 keeps all'),
  'buckets: out': hint('Without one, you get only the figures'),
  'buckets: planner': hint("Tight batches fill the budget better than UNITER's sampler"),
  'buckets: text': hint(''),
  'buckets: world': ['GPUs', 'Each gets the same number of batches'],
  'buckets: worstCase': 'Plan for the worst case',
  'check: tokenizer': hint('For a repair: the one from which to rebuild meta.json'),
  'dataset export: metadata': 'Table format',
  'dataset export: fractions': ['Shares', 'Of train, validation and test. Copies of a photo stay in one split'],
  'dataset export: names': ['Split names', ''],
  'dataset export: out': ['Folder', 'Photos are copied unchanged. A README there says what each rule removed'],
  'dataset export: shardSize': hint('Samples, or a size such as 500M. Usually 10,000, and 500M for Parquet'),
  'dataset export: format': hint(''),
  'dataset scan: against': hint('Another dataset. Samples that it has too are marked as leaks'),
  'export: description': hint('In Markdown'),
  'export: out': hint(''),
  'export: exclude': 'Id lists to leave out',
  'export: excludeFrom': 'DB of each list',
  'export: license': hint('Such as CC-BY-4.0'),
  'images build: out': hint('Other variants in it are left alone'),
  'images build: photos': hint('Only for showing the boxes on'),
  'images extract: out': hint(''),
  'images extract: source': hint('A dataset, a folder, a zip or one photo'),
  'loader: out': hint(''),
  'text export: out': hint(''),
  'dataset create: out': hint(''),
  'index build: factory': hint('Such as IVF1024,PQ32'),
  'index build: blockSize': BLOCK_SIZE,
  'index rebuild: blockSize': BLOCK_SIZE,
  'index build: out': hint(''),
  'index build: recall': hint('The share of the true 10 nearest to find'),
  'index build: sources': hint('An image DB, embeddings, or a dataset that has either'),
  'index eval: ids': hint('One for each indexed vector: lines of text, a JSON list or npy'),
  'map: sample': ['Points to draw', 'A larger source is sampled'],
  'neighbourhood: partitions': hint('A folder that Boxwood or graphlearn wrote'),
  'partition: neighbours': hint('Edges from each node, if an index is given'),
  'records batches: rank': 'Replica number',
  'records batches: world': ['Replicas', ''],
  'records convert: images': 'Image DB',
  'retrieval duplicates: method': ['Search', 'Clusters are far faster for large sets, but may miss a few pairs'],
  'retrieval duplicates: recall': ['Share of pairs to find', 'Searches through clusters'],
  'retrieval duplicates: sample': ['Vectors to check exactly', 'They show what share of the pairs the clusters found'],
  'retrieval duplicates: threshold': hint('The least score of a pair, usually 0.95; for a distance, the most'),
  'subset: count': hint("An image's texts stay together, and so do duplicates"),
  'subset: images': ['Only texts whose image is in', 'An image DB'],
  'subset: usedBy': ['Only images that are used by', 'A text DB'],
  'subset: disjointFrom': ['Nothing that shares an image with', 'Another DB, such as a test set'],
  'subset: out': hint(''),
  'subset: source': hint(''),
  'text build: images': hint('Each text is matched to its image in it'),
  'text build: files': hint('COCO, Flickr, VQA and other known files, any table, or a dataset'),
  'text build: out': hint(''),
  'vectors embed: of': hint('For a dataset. Its texts unless given, or its photos if the model takes those'),
  'vectors merge: world': 'Ranks',
};

/** Values that mean the same in every field. */
const CHOICE_NAMES: Record<string, string | undefined> = {
  auto: 'Automatic',
  cpu: 'CPU',
  gpu: 'GPU',
  ip: 'Inner product',
  cosine: 'Cosine similarity',
  l2: 'Euclidean distance',
  ...TASK_TITLES,
  itm: 'Image-text matching',
  mlm: 'Masked language modelling',
  mrfr: 'Masked region regression',
  mrc: 'Masked region classification',
  photoName: 'Photo name',
  imageKey: 'Image key',
  webdataset: 'WebDataset shards',
  imagefolder: 'Image folder',
  jsonl: 'JSON lines',
  uniter: 'UNITER',
  lxmert: 'LXMERT',
  paired: 'A row for each image',
  triplet: 'Both in one row',
  cls: 'The first token (CLS)',
  npy: 'NumPy (.npy)',
  fvecs: 'Vectors (.fvecs)',
  megatron: "Megatron's pickle",
  tfrecord: 'TFRecords',
  'image-db': 'Image DB',
  'text-db': 'Text DB',
  'image-first': 'Image first',
  'pool: mean': 'Whole photo',
  'pool: regions': 'Region',
  'pooling: mean': 'The mean of all tokens',
  'pick: hardest': 'The closest',
  'pick: sample': 'A draw among the closest',
  'phase: train': 'Training',
  'phase: encode': 'Encoding',
  'phase: merge': 'Merging',
};

/** What leaving a choice empty means, where its help does not say. */
const UNCHOSEN: Record<string, string | undefined> = { for: 'None', targets: 'None', phase: 'The whole build' };
const STATED_DEFAULT = / \(default: (.+)\)$/;

const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);
const stemsOf = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+?(?=s?\b)/g) ?? [];
const FILLER = stemsOf('a an the to of its this for card file folder write where go goes how many');

/** Such as "Output file: The file to write". */
export function repeatsLabel(label: string, help: string): boolean {
  const known = [...stemsOf(label), ...FILLER, 's'];
  return stemsOf(help).every((word) => known.includes(word));
}

function fieldForForms(operation: string, field: FieldSpec): FieldSpec {
  const { name, choices } = field;
  const [own, general] = [WORDS[`${operation}: ${name}`], WORDS[name]].map((words) => [words].flat());
  // A field that has a label of its own keeps it.
  const isNamed = stemsOf(field.label).join('') !== stemsOf(name.replace(/[A-Z]/g, ' $&')).join('');
  const label = own[0] ?? (isNamed ? undefined : general[0]) ?? field.label;
  const help = own[1] ?? general[1] ?? field.help.replace(STATED_DEFAULT, '');
  const nameOf = (choice: string): string =>
    CHOICE_NAMES[`${name}: ${choice}`] ?? CHOICE_NAMES[choice] ?? (/\d/.test(choice) ? choice : capitalised(choice));
  const stated = field.defaultText ?? STATED_DEFAULT.exec(field.help)?.[1];
  const unchosen = choices?.includes(stated ?? '')
    ? `Usual (${nameOf(stated ?? '')})`
    : (UNCHOSEN[name] ?? 'Automatic');
  return {
    ...field,
    label,
    help: repeatsLabel(label, help) ? '' : help,
    defaultText: choices
      ? unchosen
      : stated?.includes('--')
        ? undefined
        : stated?.replace(/^[a-z]+(?=[ ,]|$)/, capitalised),
    choiceNames: choices?.map(nameOf),
  };
}

export function describeForForms(operation: Operation): OperationSpec {
  const spec = describeOperation(operation);
  if (spec.mode === 'lookup') return spec;
  return { ...spec, fields: spec.fields.map((field) => fieldForForms(spec.name, field)) };
}
