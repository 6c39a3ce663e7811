description: |-
  Made-up rates among hydrogen's species, with one reaction of each kind that Lanewise takes. They describe no real
  flame.
units: {length: cm, quantity: mol, activation-energy: cal/mol}

phases:
- name: gas
  thermo: ideal-gas
  species: [{h2o2.yaml/species: [H2, H, O, O2, OH, H2O, HO2, H2O2, AR]}, {airNASA9.yaml/species: [N2, N, "NO"]}]
  kinetics: gas

reactions:
- {equation: H2 + O <=> H + OH, rate-constant: [4.0e+4, 2.7, 6000], duplicate: true}
- {equation: H2 + O <=> H + OH, rate-constant: [-1.0e+3, 2.6, 7000], duplicate: true, negative-A: true}
- {equation: H + O2 => O + OH, rate-constant: [2.0e+16, -0.7, 17000]}
- {equation: HO2 + O <=> O2 + OH, rate-constant: [2.0e+13, 0, 0]}
- {equation: N + NO <=> N2 + O, rate-constant: [3.0e+13, 0, 350]}
- {equation: 2 H + H2 <=> 2 H2, rate-constant: [9.0e+16, -0.6, 0]}
- {equation: 2 H2O2 + H2 <=> 4 OH + 2 H, rate-constant: [1.0e+14, 0, 30000]}
- equation: 2 O + M <=> O2 + M
  type: three-body
  rate-constant: [1.2e+17, -1, 0]
  efficiencies: {H2: 2.5, H2O: 15, AR: 0}
- equation: H + OH + M <=> H2O + M
  type: three-body
  rate-constant: [2.0e+22, -2, 0]
  default-efficiency: 0.4
  efficiencies: {N2: 1.5}
- equation: H + O2 (+M) <=> HO2 (+M)
  type: falloff
  low-P-rate-constant: [6.0e+20, -1.7, 500]
  high-P-rate-constant: [5.0e+12, 0.4, 0]
  efficiencies: {H2O: 11}
- equation: 2 OH (+M) <=> H2O2 (+M)
  type: falloff
  low-P-rate-constant: [2.0e+18, -0.9, -1700]
  high-P-rate-constant: [7.0e+13, -0.4, 0]
  Troe: {A: 0.73, T3: 90, T1: 1700, T2: 5200}
- equation: H + O (+AR) <=> OH (+AR)
  type: falloff
  low-P-rate-constant: [5.0e+17, -1, 0]
  high-P-rate-constant: [1.0e+12, 0.2, 0]
  Troe: {A: 0.5, T3: 1.0e-30, T1: 1.0e+30}
- equation: N + O (+M) <=> NO (+M)
  type: falloff
  low-P-rate-constant: [1.0e+16, 0, 1000]
  high-P-rate-constant: [2.0e+12, 0.1, 0]
  SRI: {A: 0.5, B: 800, C: 1000, D: 1.2, E: 0.1}
- equation: 2 N (+M) <=> N2 (+M)
  type: falloff
  low-P-rate-constant: [1.0e+17, -0.5, 0]
  high-P-rate-constant: [1.0e+12, 0, 0]
  SRI: {A: 1.1, B: 700, C: 1200}
- equation: H + HO2 (+M) <=> H2O + O (+M)
  type: chemically-activated
  low-P-rate-constant: [3.0e+12, 0.3, 600]
  high-P-rate-constant: [5.0e+5, 0.8, -900]
  Troe: {A: 0.6, T3: 200, T1: 2000}
- equation: H + HO2 <=> 2 OH
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 0.1 atm, A: 8.0e+13, b: 0, Ea: 600}
  - {P: 1 atm, A: 9.0e+13, b: 0.1, Ea: 900}
  - {P: 1 atm, A: -1.0e+12, b: 0.2, Ea: 2500}
  - {P: 20 atm, A: 2.0e+12, b: 0.6, Ea: 300}
- equation: H2 + OH <=> H + H2O
  type: Chebyshev
  temperature-range: [300, 3000]
  pressure-range: [0.01 atm, 100 atm]
  data: [[11.5, 0.2, -0.05], [1.8, -0.1, 0.02], [0.2, 0.03, -0.01], [0.05, 0.01, 0.004]]
- {equation: H2 + 0.5 O2 => H2O, rate-constant: [1.0e+10, 0, 30000]}
- {equation: H2O2 <=> H2O + 0.5 O2, rate-constant: [1.0e+9, 0, 40000]}
- equation: 2 NO + 2 H2 => N2 + 2 H2O
  rate-constant: [1.0e+9, 0, 25000]
  orders: {"NO": 1.5, H2: 0.25, O2: -0.3}
  negative-orders: true
  nonreactant-orders: true
