steps: 29000
sign_crops:
  - {path: sign_crops/gtsrb/Train.csv, leave_out: "00014_00023", hold_out: true}  # that track is also in the test split
  - {path: sign_crops/tt100k/train, hold_out: true}
frames:  # signs in their surroundings, and backgrounds
  - {path: frames/gtsdb/train.json, exhaustive: true}
  - {path: frames/bdd/train.json, every: 2, sign_free: true}
