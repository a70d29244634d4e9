// The frame: which page shows, in which wording, and what happens when a request fails.

import { correctionsPage } from "./corrections.js";
import { fill, form, h, notify } from "./dom.js";
import { lookupPage } from "./lookup.js";
import { reviewPage } from "./review.js";
import { Refused, loadModels, loadWording, say, session, setToken, wording } from "./session.js";
import { translatePage } from "./translate.js";

const PAGES = { translate: translatePage, lookup: lookupPage, corrections: correctionsPage, review: reviewPage };
const [main, nav, wordingButton] = ["main", "nav", "#wording"].map((name) => document.querySelector(name));

function show() {
  const names = session.way ? Object.keys(PAGES) : ["review"];
  const [asked, ...rest] = location.hash.slice(1).split("/");
  const current = names.includes(asked) ? asked : names[0];
  const link = (name) => h("a", { href: `#${name}`, "aria-current": name === current && "page" }, say(`page.${name}`));
  fill(nav, names.map(link));
  fill(document.querySelector("#notice"));
  document.title = `${say(`page.${current}`)} · tinkuy`;
  const page = h("div"); // A late reply then fills a page that is gone, and not the one that took its place.
  fill(main, h("h1.unseen", {}, say(`page.${current}`)), page);
  return PAGES[current](page, ...rest.map(decodeURIComponent));
}

function askForToken() {
  const input = h("input", { name: "token", type: "password", required: true });
  const enter = (fields) => {
    setToken(fields.get("token"));
    return start();
  };
  const field = h("label.field", {}, say("token"), input);
  fill(main, form("card.narrow", enter, h("p", {}, say("token help")), field, h("button.main", {}, say("go on"))));
  input.focus();
}

async function start(chosenWording) {
  // The token comes after the #, which browsers send to no server, and leaves the address bar at once.
  if (location.hash.startsWith("#token=")) {
    setToken(decodeURIComponent(location.hash.slice("#token=".length)));
    history.replaceState(null, "", "/");
  }
  await loadWording(chosenWording);
  fill(wordingButton, say("other wording"));
  await loadModels();
  await show();
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason instanceof Refused) askForToken();
  else notify(event.reason.message, { isError: true });
});
addEventListener("hashchange", () => (location.hash.startsWith("#token=") ? start() : show()));
wordingButton.addEventListener("click", () => start(wording() === "en" ? "es" : "en"));
start();
