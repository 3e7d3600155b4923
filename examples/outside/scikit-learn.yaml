# scikit-learn beside two methods of ours, on data from a generator that is written in Python too.
replicates: 10
data: {model: command, command: [python3, draw_ring.py], settings: {nodes: 10, correlation: 0.3}}
methods:
  - profile-bayes
  - glasso
  - {label: scikit-learn, command: [python3, fit_sklearn.py], settings: {folds: 5}}
sweep:
  data.samples: [100, 400]
