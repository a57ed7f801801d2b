// The search: the passages that hold every word that was typed. Sphinx's own would drop or split
// 1.713829, H*, eg.choose_s and --class-column. search.py writes PASSAGES.
"use strict";

const EQUATION = /^(?:eq[a-z]*\.?)?\s*\(?(\d+)\)?$/; // 16, (16), Eq. 16, eq 16, Equation 16
const BEFORE = 60; // characters of an excerpt before its match
const LENGTH = 220; // characters in all

Search.query = (typed) => {
  // The manual writes eg.entropy(), and the reference epigap.entropy.
  const query = typed.trim().toLowerCase().replace(/\b(eg|epigap)\.(?=\w)|\(\)|[`"]/g, "");
  const { found, terms } = findEquation(query) ?? findWords(query);
  Search.output.append(...found.map((passage) => listItem(passage, terms)));
  document.getElementById("search-progress")?.remove();
  _finishSearch(found.length);
  if (found.length) Search.status.textContent = `Places found: ${found.length}`; // not pages
};

// Its row in the index, and then the passages that cite it.
function findEquation(query) {
  const number = Number(query.match(EQUATION)?.[1]);
  const row = PASSAGES.find((passage) => passage.anchors.includes(`eq-${number}`));
  if (!row) return null;
  const citation = new RegExp(`eq\\. ${number}\\b`);
  const citing = PASSAGES.filter((passage) => passage !== row && citation.test(wordsOf(passage)));
  return { found: [row, ...citing], terms: [`eq. ${number}`] };
}

// First the titles that the query fills most of, and then the passages that have it as a phrase.
function findWords(query) {
  const [phrase, words] = [fold(query), query.split(/\s+/).map(fold)];
  const score = (passage) =>
    fold(passage.title).includes(phrase)
      ? 1 + phrase.length / passage.title.length
      : Number(wordsOf(passage).includes(phrase));
  const found = PASSAGES.filter((passage) => words.every((word) => wordsOf(passage).includes(word)));
  const terms = [...new Set([query, phrase, ...words.filter((word) => word.length > 2)])];
  return { found: query ? found.sort((a, b) => score(b) - score(a)) : [], terms };
}

function wordsOf(passage) {
  return (passage.words ??= fold(`${passage.title} ${passage.text}`));
}

// The same for Abellan and Abellán, water-filling and water filling, epsilon and ε.
function fold(text) {
  const unaccented = text.toLowerCase().replace(/[à-ž]/g, (letter) => letter.normalize("NFD")[0]);
  return unaccented.replace(/(?<=[\wε])[-–](?=[a-z])/g, " ").replaceAll("epsilon", "ε");
}

function listItem(passage, terms) {
  const pageTitle = PASSAGES.find((other) => other.page === passage.page).title;
  const link = document.createElement("a");
  link.textContent = [...new Set([passage.title, pageTitle])].join(" · ");
  link.href = `${passage.page}.html#${passage.anchors[0]}`;
  const summary = document.createElement("p");
  summary.textContent = excerpt(passage.text, terms);
  terms.forEach((term) => _highlightText(summary, term, "highlighted"));
  const item = document.createElement("li");
  item.append(link, summary);
  return item;
}

// The whole words around the first term that occurs.
function excerpt(text, terms) {
  const match = terms.map((term) => fold(text).indexOf(fold(term))).find((at) => at >= 0) ?? 0;
  const start = text.length > LENGTH ? text.lastIndexOf(" ", match - BEFORE) + 1 : 0;
  const end = text.indexOf(" ", start + LENGTH);
  return (start > 0 ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
}
