# How MLE-bench's 22 lite competitions are graded.
#   answers: the file in prepared/private (default: test.csv)
#   columns: what is predicted (default: the sample submission's columns, but for the id)
#   exact:   a submission may have no other column
aerial-cactus-identification: { metric: roc_auc, id: id, columns: [has_cactus] }
aptos2019-blindness-detection: { metric: quadratic_weighted_kappa, id: id_code, columns: [diagnosis] }
denoising-dirty-documents: { metric: rmse, id: id, columns: [value], answers: answers.csv }
detecting-insults-in-social-commentary: { metric: roc_auc, id: Comment, columns: [Insult] }
dog-breed-identification: { metric: multiclass_log_loss, id: id }
dogs-vs-cats-redux-kernels-edition: { metric: log_loss, id: id, columns: [label], answers: answers.csv }
histopathologic-cancer-detection: { metric: roc_auc, id: id, columns: [label], answers: answers.csv }
jigsaw-toxic-comment-classification-challenge:
  metric: roc_auc
  id: id
  columns: [toxic, severe_toxic, obscene, threat, insult, identity_hate]
  unscored: -1 # rows with this answer are not scored
leaf-classification: { metric: multiclass_log_loss, id: id, exact: true }
mlsp-2013-birds: { metric: roc_auc, id: Id, columns: [Probability], answers: answers.csv }
new-york-city-taxi-fare-prediction: { metric: rmse, id: key, columns: [fare_amount] }
nomad2018-predict-transparent-conductors:
  metric: rmsle
  id: id
  columns: [formation_energy_ev_natom, bandgap_energy_ev]
plant-pathology-2020-fgvc7:
  metric: roc_auc
  id: image_id
  columns: [healthy, multiple_diseases, rust, scab]
  exact: true
random-acts-of-pizza: { metric: roc_auc, id: request_id, columns: [requester_received_pizza] }
ranzcr-clip-catheter-line-classification: { metric: roc_auc, id: StudyInstanceUID }
siim-isic-melanoma-classification: { metric: roc_auc, id: image_name, columns: [target] }
spooky-author-identification: { metric: multiclass_log_loss, id: id, exact: true }
tabular-playground-series-dec-2021: { metric: accuracy, id: Id, columns: [Cover_Type] }
tabular-playground-series-may-2022: { metric: roc_auc, id: id, columns: [target] }
text-normalization-challenge-english-language:
  { metric: accuracy, id: id, columns: [after], answers: answers.csv }
text-normalization-challenge-russian-language:
  { metric: accuracy, id: id, columns: [after], answers: answers.csv }
the-icml-2013-whale-challenge-right-whale-redux: { metric: roc_auc, id: clip, columns: [probability] }
