setup: |
  import numpy as np
  import torch
  import torchvision
  from torchvision import transforms
entries:
  - in: torchvision 0.12
    why: Scale and RandomSizedCrop were renamed
    move:
      torchvision.transforms.Scale: torchvision.transforms.Resize
      torchvision.transforms.RandomSizedCrop: torchvision.transforms.RandomResizedCrop
    before: transforms.Scale(8)
    after: transforms.Resize(8)
  - in: torchvision 0.14
    why: resample became interpolation, and fillcolor became fill
    only: { f: "(Random(Rotation|Affine)|rotate|affine)$" }
    rewrite:
      $f(resample=$v, $$rest): $f(interpolation=int($v), $$rest)
      $f(fillcolor=$v, $$rest): $f(fill=$v, $$rest)
    before: transforms.RandomRotation(5, resample=False)
    after: transforms.RandomRotation(5, interpolation=int(False))
  - in: torchvision 0.16
    why: a grid's range became value_range
    only: { f: (make_grid|save_image)$ }
    rewrite: { "$f(range=$v, $$rest)": "$f(value_range=$v, $$rest)" }
    before: torchvision.utils.make_grid(torch.ones(2, 3, 4, 4), range=(0, 1))
    after: torchvision.utils.make_grid(torch.ones(2, 3, 4, 4), value_range=(0, 1))
  - in: torchvision 0.2.2
    why: Normalize used to ignore the values for channels that a grey image lacks
    error: output with shape \[1, \d+, \d+\] doesn't match the broadcast shape \[3,
    anywhere: true
    rewrite:
      torchvision.transforms.Normalize(($m, $m, $m), ($s, $s, $s)): torchvision.transforms.Normalize(($m,), ($s,))
      torchvision.transforms.Normalize([$m, $m, $m], [$s, $s, $s]): torchvision.transforms.Normalize([$m], [$s])
      torchvision.transforms.Normalize(mean=($m, $m, $m), std=($s, $s, $s)): torchvision.transforms.Normalize(mean=($m,), std=($s,))
    before: transforms.Normalize((0.5, 0.5, 0.5), (0.2, 0.2, 0.2))(torch.ones(1, 4, 4))
    after: transforms.Normalize((0.5,), (0.2,))(torch.ones(1, 4, 4))
  - in: torchvision 0.11
    why: load_state_dict_from_url is only in torch.hub
    move: { torchvision.models.utils.load_state_dict_from_url: torch.hub.load_state_dict_from_url }
    before: |
      from torchvision.models.utils import load_state_dict_from_url
      load_state_dict_from_url.__name__
    after: |
      from torch.hub import load_state_dict_from_url
      load_state_dict_from_url.__name__
