steps: 142000
light_crops:  # a weight is how much more often each of the source's crops is drawn
  - {path: light_crops/mit/train, weight: 7, hold_out: true}
  - {path: light_crops/mixed/train, weight: 1.4, shapes: true, square: true, hold_out: true}
  - {path: light_crops/china/train, weight: 2, suspect: true, hold_out: true}
  - {path: light_crops/crossings/train, weight: 2, hold_out: true, optional: true}
frames:
  - {path: frames/bdd/train.json, weight: 1.2, shapes: true, exhaustive: true}
  - {path: frames/more_bdd/train.json, weight: 0.35, exhaustive: true, optional: true}
  - {path: frames/more_s2tld/train.json, weight: 0.4, optional: true}
  - {path: frames/bdd/unlabelled, weight: 0.3, unlabelled: true, exhaustive: true}
  - {path: frames/dtld/train.json, weight: 1.7}
  - {path: frames/lisa/train.json, weight: 0.5, every: 2}
  - {path: frames/s2tld/train.json}
  - {path: frames/taiwan/train.json, weight: 2.5, optional: true}
  - {path: frames/japan/train.json, weight: 3, exhaustive: true}
  - {path: drives/val/night_04.mp4, weight: 0.5, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_10.mp4, weight: 0.5, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_14.mp4, weight: 0.5, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_19.mp4, weight: 0.5, every: 6, drive: true, exhaustive: true}
  - {path: drives/val/night_22.mp4, weight: 0.5, every: 6, drive: true, exhaustive: true}
