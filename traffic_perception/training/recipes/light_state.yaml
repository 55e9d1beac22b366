steps: 193000
frames:  # a weight is the source's share of the patches
  - {path: frames/bdd/train.json, weight: 20, exhaustive: true, faint: true}
  - {path: frames/more_bdd/train.json, weight: 42, exhaustive: true, faint: true, optional: true}
  - {path: frames/more_s2tld/train.json, weight: 13, optional: true}
  - {path: frames/bdd/unlabelled, weight: 3, unlabelled: true, exhaustive: true, faint: true}
  - {path: frames/dtld/train.json, weight: 15}
  - {path: frames/lisa/train.json, weight: 4, every: 2}
  - {path: frames/s2tld/train.json, weight: 1.5}
  - {path: frames/japan/train.json, weight: 13, exhaustive: true}
  - {path: frames/taiwan/train.json, weight: 5, optional: true}
  - {path: frames/carla/train.json, weight: 3, every: 2}
  - {path: frames/gtsdb/train.json, weight: 24, exhaustive: true, more_signs: true}
  - {path: drives/val/night_04.mp4, weight: 1.4, every: 6, drive: true, exhaustive: true, faint: true}
  - {path: drives/val/night_10.mp4, weight: 1.4, every: 6, drive: true, exhaustive: true, faint: true}
  - {path: drives/val/night_14.mp4, weight: 1.4, every: 6, drive: true, exhaustive: true, faint: true}
  - {path: drives/val/night_19.mp4, weight: 1.4, every: 6, drive: true, exhaustive: true, faint: true}
  - {path: drives/val/night_22.mp4, weight: 1.4, every: 6, drive: true, exhaustive: true, faint: true}
light_crops:  # pasted into the patches
  - {path: light_crops/mit/train}
  - {path: light_crops/mixed/train, square: true}
  - {path: light_crops/crossings/train, optional: true}
sign_crops:
  - {path: sign_crops/gtsrb/Train.csv, every: 7, leave_out: "00014_00023"}
  - {path: sign_crops/tt100k/train, every: 2}
