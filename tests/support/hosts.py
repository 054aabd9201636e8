"""Several small sites, and queries that walk them all."""

from support.site import Reply

STARTS = "FROM unnest($starts) s(url), Document d SUCH THAT s.url"
CRAWL_ALL = f"SELECT d.url, d.title, d.depth, d.length {STARTS} ->* d"


def serve_tree(site, pages, before=None):
    """Serve `/n?0` and on, each with links to three more. `before` is called with each request."""

    def page(seen):
        number = int(seen.target.partition("?")[2])
        if before and (reply := before(seen)):
            return reply
        children = range(3 * number + 1, min(3 * number + 4, pages))
        links = "".join(f"<a href=/n?{child}>more</a>" for child in children)
        return Reply(f"<title>Page {number}</title><a href=/n?0>home</a>{links}")

    return site.route("/n", page) + "?0"


def take_requests(sites):
    """Give what each site was asked for, and forget it."""
    asked = [sorted(site.requested_paths) for site in sites]
    for site in sites:
        site.requests.clear()
    return asked
