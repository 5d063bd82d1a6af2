"""DETR's boxes and their features for a folder of photos, as npz files: extract_detr.py PHOTOS OUT [tuned]"""

import os
import sys

import numpy as np
import torch
from PIL import Image
from torchvision.ops import box_convert, roi_align
from transformers import DetrForObjectDetection, DetrImageProcessorPil

MODEL = "facebook/detr-resnet-50"
photos, out = sys.argv[1:3]
is_tuned = sys.argv[3:] == ["tuned"]


class Photos(torch.utils.data.Dataset):
    names = sorted(name for name in os.listdir(photos) if name.endswith(".jpg"))
    processor = DetrImageProcessorPil.from_pretrained(MODEL)

    def __len__(self):
        return len(self.names)

    def __getitem__(self, index):
        photo = Image.open(os.path.join(photos, self.names[index])).convert("RGB")
        return self.names[index], self.processor(photo, return_tensors="pt")["pixel_values"]


torch.set_num_threads(len(os.sched_getaffinity(0)))
model = DetrForObjectDetection.from_pretrained(MODEL).eval()
layout = torch.channels_last if is_tuned else torch.contiguous_format
model.to(memory_format=layout)
seen = {}
model.model.input_projection.register_forward_pre_hook(lambda _, inputs: seen.update(map=inputs[0]))
os.makedirs(out)
with torch.inference_mode():
    for name, pixels in torch.utils.data.DataLoader(Photos(), batch_size=None, num_workers=1):
        outputs = model(pixel_values=pixels.contiguous(memory_format=layout))
        probabilities = outputs.logits[0].softmax(-1)
        conf, order = probabilities[:, :-1].max(-1).values.sort(descending=True, stable=True)
        boxes = box_convert(outputs.pred_boxes[0, order], "cxcywh", "xyxy").clamp(0, 1)
        height, width = seen["map"].shape[2:]
        cells = boxes * torch.tensor([width, height, width, height])
        features = roi_align(seen["map"], [cells], 7, sampling_ratio=2, aligned=True).mean((2, 3))
        arrays = {
            "norm_bb": torch.cat([boxes, boxes[:, 2:] - boxes[:, :2]], 1),
            "features": features,
            "conf": conf[:, None],
            "soft_labels": probabilities[order].roll(1, 1),
        }
        np.savez(os.path.join(out, name + ".npz"), **{key: value.half().numpy() for key, value in arrays.items()})
