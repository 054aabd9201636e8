// spider-rs as it comes, which keeps to the start's host, with its own reader of titles.
const { Website, pageTitle } = require("@spider-rs/spider-rs");

const site = new Website(process.argv[2]).withRespectRobotsTxt(true).build();

// A subscription to crawl() can drop pages, so they are collected first.
site.scrape().then(() => {
  const lines = site
    .getPages()
    .filter((page) => page.statusCode === 200)
    .map((page) => `${JSON.stringify({ url: page.url, title: pageTitle(page) })}\n`);
  process.stdout.write(lines.join(""), () => process.exit());
});
