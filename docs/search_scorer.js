// Sphinx's weights, with a lesson about a word put before the functions named after it.
var Scorer = {
  score: ([page, , , , score]) => (page.startsWith("notebooks/") ? 2 * score : score),
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
