/* global AOS, Swiper, TomSelect, Vue, axios, bootstrap, gsap, jQuery */
// The heavy site's own code: decoration on every page, and the parts that it fetches.

const load = async path => (await axios.get(`/api/${path}`)).data;

function showRecord(holder, {name, note}) {
  Vue.render(Vue.h('aside', [Vue.h('h2', name), Vue.h('p', note)]), holder);
}

async function showList(number) {
  const {records, more} = await load(number), list = jQuery('main').empty();
  for (const [index, title] of records.entries()) {
    const open = async () => {
      showRecord(document.querySelector('.modal-content'), await load(`${number}/${index}`));
      bootstrap.Modal.getOrCreateInstance('.modal').show();
    };
    list.append(jQuery('<li>').append(jQuery('<button>').text(title).on('click', open)));
  }
  list.append(jQuery('<h1>').text('Records').attr('data-at', number));
  if (more) list.append(jQuery('<button id=next>Next</button>').on('click', () => showList(number + 1)));
}

jQuery(async () => {
  AOS.init();
  new Swiper('.swiper', {autoplay: {delay: 5000}, rewind: true});
  new TomSelect('#language');
  gsap.from('footer', {opacity: 0, duration: 0.3});
  const main = document.querySelector('main'), {record, list} = main.dataset;
  if (record) showRecord(main, await load(record));
  if (list) showList(Number(list));
});
