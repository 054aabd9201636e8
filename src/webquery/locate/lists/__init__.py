"""The list finder. Enter by what is known of the list:

- nothing: `main.find_lists` gives the page's lists, the likeliest first;
- the list's element or one item: `nearby.list_at` and `nearby.like_elements`;
- two or more items: `examples.list_through`;
- one value, in a document of any format: `counterparts.counterparts` gives it in every item.

`find_lists` takes an `outline` of the page, sorts it into `groups`, ranks them by `scoring`, and
settles the `membership` of each, by its `links` and without `fillers`.
All entries tell like elements by the rules of `class_names`.
"""
