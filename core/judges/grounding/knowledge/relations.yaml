# SemRep's relations. After changing `words` or `opposite`, fit the layout again.
#   words:      a pattern for the starts of the words that usually state it
#   predicates: the others that are read as it
inhibits:
  words: inhibit|suppress|block|antagoni|reduc|decreas|lower|attenuat|down-?regulat|inactivat|abolish|diminish|repress|depress|prevent|impair|deplet|abrogat|counteract|revers|fall|fell|declin
  opposite: stimulates
  predicates: [negatively_regulates, decreases_amount_or_activity_of]
stimulates:
  words: stimulat|activat|induc|increas|enhanc|potentiat|up-?regulat|promot|augment|elevat|rais|rise|rose|agonis|evok|elicit|trigger|accelerat|facilitat|boost
  opposite: inhibits
  predicates: [activates, positively_regulates, increases_amount_or_activity_of]
disrupts:
  words: disrupt|inhibit|suppress|block|reduc|decreas|impair|attenuat|abolish|interfer|damag|disturb|prevent|delay|abrogat|arrest
  opposite: augments
augments:
  words: augment|enhanc|increas|stimulat|promot|potentiat|induc|activat|accelerat|facilitat|improv|elevat
  opposite: disrupts
causes:
  words: caus|induc|lead|led$|result|due$|produc|provok|trigger|responsib|[a]?etiolog|secondary|attribut|elicit|contribut
  opposite: prevents
prevents:
  words: prevent|protect|prophyla|reduc|avoid|avert|lower|decreas|inhibit|block|suppress
  opposite: causes
  predicates: [preventative_for_condition]
predisposes:
  words: predispos|risk|susceptib|predict|prone|likel
  opposite: prevents
  predicates: [predisposes_to_condition]
treats:
  words: treat|therap|manag|cur(?:e|ed|es|ing|ative)$|effective|efficac|reliev|alleviat|ameliorat|improv|benefi|respon|heal(?:s|ed|ing)?$|remission|control|resolv
  predicates: [treats_or_applied_or_studied_to_treat, applied_to_treat, ameliorates_condition]
affects:
  words: affect|effect|influenc|regulat|modulat|alter|chang|role|impact|control|mediat|increas|decreas|reduc|enhanc|inhibit|modif
  predicates: [regulates]
interacts_with:
  words: interact|bind|bound|effect|affect|influenc|react|complex|affinit|substrate|ligand|regulat|modulat|inhibit|stimulat|activat|block|action|phosphorylat|cleav|hydroly|metaboli|mediat|alter|induc|increas|decreas|reduc
  symmetric: true
  predicates: [physically_interacts_with, directly_physically_interacts_with, pharmacologically_interacts_with]
associated_with:
  words: associat|correlat|link|relat|implicat|involv|role|marker
  symmetric: true
  predicates: [correlated_with, gene_associated_with_condition]
coexists_with:
  words: coexist|co-?occur|accompan|associat|concomitan|concurren|together|combin|comorbid|coloc|present
  symmetric: true
complicates:
  words: complicat|aggravat|exacerbat|worsen|sequel
  predicates: [exacerbates_condition]
manifestation_of:
  words: manifest|symptom|sign(?:s)?$|present|feature|characteri|express
diagnoses:
  words: diagnos|detect|reveal|identif|screen|confirm|show|assess|evaluat|demonstrat
produces:
  words: produc|secret|synthesi|releas|express|generat|deriv|form(?:s|ed|ation)?$
precedes:
  words: preced|before|after|follow|prior|subsequent|then$|later
uses:
  words: us(?:e|es|ed|ing)$|employ|utili|means|based|appl|perform
administered_to:
  words: administ|giv|gave|receiv|inject|underw|undergo|treat|took|tak|infus|perform
process_of:
  words: occur|develop|suffer|affect|diagnos|observ|seen$|had$|present|experienc
