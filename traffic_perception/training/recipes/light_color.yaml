steps: 10000
light_crops:  # a weight is how much more often each of the source's crops is drawn
  - {path: light_crops/mit/train, weight: 1.5, hold_out: true}
  - {path: light_crops/mixed/train, weight: 0.7, shapes: true, square: true, hold_out: true}
  - {path: light_crops/china/train, hold_out: true}
frames:
  - {path: frames/bdd/train.json, weight: 1.5, shapes: true, exhaustive: true}
  - {path: frames/dtld/train.json}
  - {path: frames/lisa/train.json, weight: 0.5, every: 2}
  - {path: frames/s2tld/train.json}
  - {path: frames/japan/train.json, weight: 1.5}
