# Reviews of games and products. The article is the subject of each opinion in it.
predicates:
  reviews:
    description: names the game or product under review.
    phrase: "{subject} is writing about {object}."
    of_document: true
  praises:
    description: one thing that the writer likes.
    phrase: "{subject} says that the {object} is good."
    opposite: criticises
    of_document: true
    attributes: {aspect: [], sentiment: [positive]}
  criticises:
    description: one thing that the writer dislikes.
    phrase: "{subject} says that the {object} is bad."
    opposite: praises
    aliases: [criticizes, critiques]
    of_document: true
    attributes: {aspect: [], sentiment: [negative]}
  compares_with:
    description: another game or product that it is compared with.
    phrase: "{subject} makes a comparison with {object}."
    of_document: true
    attributes: {aspect: [], sentiment: [positive, negative, mixed, neutral]}
  recommends_to:
    description: who should buy it, or with negative sentiment who should not.
    phrase: "{subject} gives advice to {object}."
    aliases: [recommends]
    of_document: true
    attributes: {aspect: [], sentiment: [positive, negative, mixed, neutral]}
  duration_hours:
    description: how many hours the game or product lasts.
    phrase: "{subject} lasts {object} hours."
    object_types: [number]
    minimum: 0
examples:
  - text: Lantern Coast has a gorgeous soundtrack but clumsy menus. Its puzzles are sharper than those of Tidewalker. Lantern Coast lasts 9 hours, and puzzle fans should get it.
    triples:
      - {subject: article, predicate: reviews, object: Lantern Coast}
      - {subject: article, predicate: praises, object: soundtrack, aspect: sound, sentiment: positive}
      - {subject: article, predicate: criticises, object: menus, aspect: interface, sentiment: negative}
      - {subject: article, predicate: compares_with, object: Tidewalker, aspect: gameplay, sentiment: positive}
      - {subject: Lantern Coast, predicate: duration_hours, object: "9"}
      - {subject: article, predicate: recommends_to, object: puzzle fans, aspect: overall, sentiment: positive}
