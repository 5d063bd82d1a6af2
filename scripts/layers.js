// The order of Boxwood's folders. A file imports only from its own folder and from those listed before it.

/**
 * Each entry covers the files directly in a folder. One that ends in `/**` covers its subfolders too.
 * @type {string[]}
 */
export const LAYERS = [
  'core/setup/**',
  'core/base',
  'core/base/threads',
  'core/engine',
  'core/native/**',
  ...within('core/formats', 'bytes text archives json arrays python bags tfrecord tables photos faiss/**'),
  'core/storage',
  'core/storage/lmdb',
  ...within('core/compute', 'vectors faiss gpu search slurm onnx models detectors'),
  'core/data',
  ...within('core/data', 'datasets/** tfrecords images/** text/** plans index-files vectors/** indexes'),
  ...within(
    'core/tools',
    'importing/** blocks embedding tfrecords/** retrieval partitions maps manifests inspection attachments checking selection',
  ),
  ...within('core/tools', 'extraction exporting packages scanning browsing/** hits sample doctor'),
  'core/operations/**',
  'core/workbench',
  'core/remote',
  'core/library',
  'core/cli',
  'electron',
  ...within('renderer', 'state shared selections jobs datasets forms views'),
  ...within(
    'renderer/views',
    'photos thresholds images samples/** index retrieval map text vectors sources plan records partitions',
  ),
  ...within('renderer/views', 'cleaning dataset-export health export package generic'),
  ...within('renderer', 'picker pages shell'),
  'renderer',
  'fixtures/**',
];

/**
 * @param {string} parent
 * @param {string} names
 * @returns {string[]}
 */
function within(parent, names) {
  return names.split(' ').map((name) => `${parent}/${name}`);
}
