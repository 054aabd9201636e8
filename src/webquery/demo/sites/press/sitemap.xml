<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>{{press}}/</loc></url>
  <url><loc>{{press}}/titles.html</loc></url>
  <url><loc>{{press}}/contact.html</loc></url>
</urlset>
