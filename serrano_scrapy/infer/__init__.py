"""Works out from examples what a person means: like elements, records, fields, pagers, and selectors for them."""
