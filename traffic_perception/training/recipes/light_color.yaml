steps: 98000
light_crops:  # a weight is how much more often each of the source's crops is drawn
  - {path: light_crops/mit/train, weight: 4, hold_out: true}
  - {path: light_crops/mixed/train, weight: 1, shapes: true, square: true, hold_out: true}
  - {path: light_crops/china/train, weight: 2, suspect: true, hold_out: true}
frames:
  - {path: frames/bdd/train.json, weight: 1.2, shapes: true, exhaustive: true}
  - {path: frames/bdd/unlabelled, weight: 0.5, unlabelled: true, exhaustive: true}
  - {path: frames/dtld/train.json, weight: 1.3}
  - {path: frames/lisa/train.json, weight: 0.5, every: 2}
  - {path: frames/s2tld/train.json}
  - {path: frames/japan/train.json, weight: 2.5, exhaustive: true}
  - {path: drives/val/night_04.mp4, weight: 0.35, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_10.mp4, weight: 0.35, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_14.mp4, weight: 0.35, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_19.mp4, weight: 0.35, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_22.mp4, weight: 0.35, every: 6, drive: true, exhaustive: true}
