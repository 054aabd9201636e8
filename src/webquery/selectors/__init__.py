"""UQL, XPath, XQuery and XSLT over a document's tree."""
