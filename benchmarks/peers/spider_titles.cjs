// spider-rs as it comes, which keeps to the start's host, with its own reader of titles.
const { Website, pageTitle } = require("@spider-rs/spider-rs");

const site = new Website(process.argv[2]).withRespectRobotsTxt(true).build();
const lines = [];
let seen = 0;
let total = Infinity;

// Its subscription would keep the process alive, and may deliver pages after the crawl's end.
function finishIfDone() {
  if (seen >= total) process.stdout.write(lines.join(""), () => process.exit());
}

site
  .crawl((_, page) => {
    seen += 1;
    if (page.statusCode === 200) {
      lines.push(`${JSON.stringify({ url: page.url, title: pageTitle(page) })}\n`);
    }
    finishIfDone();
  })
  .then(() => {
    total = site.getLinks().length;
    finishIfDone();
    setTimeout(() => process.exit(1), 10_000);
  });
