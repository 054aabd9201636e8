<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>{{library}}/</loc></url>
  <url><loc>{{library}}/catalogue</loc></url>
  <url><loc>{{library}}/search</loc></url>
  <url><loc>{{library}}/events/</loc></url>
  <url><loc>{{library}}/visit.html</loc></url>
  <url><loc>{{library}}/about.html</loc></url>
  <url><loc>{{library}}/winter-hours.html</loc></url>
</urlset>
