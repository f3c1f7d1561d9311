// Reads a search engine's page of results. Evaluated by itself, not part of the library.
({ item, heading }) => [...document.querySelectorAll(item)].flatMap(result => {
  const title = result.querySelector(heading);
  const link = title?.closest('a[href]') ?? title?.querySelector('a[href]');
  if (!link || result.querySelector(item)) return [];
  const snippet = result.innerText.slice(result.innerText.indexOf(title.innerText) + title.innerText.length);
  // Baidu and Sogou link through a counter of their own, and name the destination beside it.
  const counted = link.pathname === '/link' && result.querySelector('[data-url^=http]')?.dataset.url;
  return [{ title: title.innerText, url: result.getAttribute('mu') || counted || link.href, snippet }];
})
