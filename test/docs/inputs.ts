// Small stand-ins for the files that an example expects its reader to have, by page.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodePickle } from '../../core/formats/python/pickle-writer.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { writeJson } from '../support/texts.ts';
import { writeTinyClip } from '../support/tiny-clip.ts';
import { writeTinyDetr } from '../support/tiny-detectors.ts';
import { writeTinyDinov2 } from '../support/tiny-dinov2.ts';
import { randomMatrix, writeNpy } from '../support/vectors.ts';

function writeVqa(folder) {
  const question = { question_id: 1, image_id: 1 };
  writeJson(join(folder, 'questions.json'), { questions: [{ ...question, question: 'A red circle?' }] });
  writeJson(join(folder, 'annotations.json'), { annotations: [{ ...question, answers: [{ answer: 'no' }] }] });
  writeJson(join(folder, 'ans2label.json'), { yes: 0, no: 1 });
}

function writeRefCoco(folder) {
  const sentences = [{ sent_id: 1, sent: 'the red circle' }];
  const refs = [{ ref_id: 1, ann_id: 1, image_id: 1, split: 'train', sent_ids: [1], sentences }];
  writeFileSync(join(folder, 'refs(unc).p'), encodePickle(refs));
  writeJson(join(folder, 'instances.json'), {
    images: [{ id: 1, file_name: '1.jpg', width: 8, height: 8 }],
    annotations: [{ id: 1, image_id: 1, category_id: 1, bbox: [1, 1, 2, 2], area: 4, iscrowd: 0 }],
    categories: [{ id: 1, name: 'circle' }],
  });
}

export const INPUTS = {
  'docs/guide/datasets.md'(folder) {
    ensureTransformers();
    writeTinyClip(join(folder, 'Xenova/clip-vit-base-patch32'));
  },
  'docs/guide/extracting.md'(folder) {
    writeTinyDetr(join(folder, 'facebook/detr-resnet-50'));
  },
  'docs/guide/text.md'(folder) {
    writeVqa(folder);
    writeRefCoco(folder);
  },
  'docs/guide/vectors.md'(folder) {
    writeNpy(join(folder, 'captions.npy'), randomMatrix(1000, 16));
    writeNpy(join(folder, 'images.npy'), randomMatrix(200, 16, { seed: 2 }));
    // A folder of the model's name is taken in place of the download.
    ensureTransformers();
    writeTinyClip(join(folder, 'Xenova/all-MiniLM-L6-v2'));
    writeTinyDinov2(join(folder, 'facebook/dinov2-small'));
  },
};
