// Each check lists its faults.
var all = selector => [...document.querySelectorAll(selector)];
var unfold = isOpen => all('details').forEach(fold => fold.open = isOpen);
var brief = element => element.textContent.trim().slice(0, 60);

// Only tables and figures may scroll, and only within a screen.
function overflows() {
  const page = document.documentElement;
  const wide = all('header, main > *, figure, figcaption, details, .table, .columns > *, .tiles p, li')
    .filter(box => box.getBoundingClientRect().right > page.clientWidth + 1
      || ((!box.matches('.table') || matchMedia('print').matches) && box.scrollWidth > box.clientWidth + 1));
  return wide.map(brief).concat(page.scrollWidth > page.clientWidth ? ['the page scrolls'] : []);
}

function cutLabels() {
  return all('svg text').filter(brief).filter(text => {
    const [own, image] = [text, text.closest('svg')].map(box => box.getBoundingClientRect());
    return own.left < image.left - 1 || own.right > image.right + 1
      || own.top < image.top - 1 || own.bottom > image.bottom + 1;
  }).map(brief);
}

function belowFirstScreen() {
  const opening = all('.lead, .columns figure, .columns li');
  const below = opening.filter(box => box.getBoundingClientRect().bottom + scrollY > innerHeight);
  return opening.length < 4 ? ['the opening lacks a part'] : below.map(brief);
}

function shownInPrint() {
  return all('nav, .save').filter(box => box.checkVisibility()).map(brief);
}

function isInView(link) {
  const target = document.getElementById(link.hash.slice(1));
  const top = target?.getBoundingClientRect().top;
  return Boolean(target?.checkVisibility()) && top > -1 && top < innerHeight;
}

// The words of a saved image, if it is valid SVG.
function wordsOf(svg) {
  const image = new DOMParser().parseFromString(svg, 'image/svg+xml');
  const isValid = image.documentElement instanceof SVGSVGElement && !image.querySelector('parsererror');
  return isValid ? image.documentElement.textContent : null;
}

function unreadableFiles() {
  const isImage = link => {
    const svg = decodeURIComponent(link.href.slice(link.href.indexOf(',') + 1));
    return wordsOf(svg) === link.closest('figure').querySelector('svg').textContent;
  };
  return all('figure').filter(figure => {
    const [image, table] = ['svg', 'csv'].map(kind => figure.querySelector(`a[download$=".${kind}"]`));
    return !(image && isImage(image) && table?.href.split('%0A').length > 2);
  }).map(brief);
}
