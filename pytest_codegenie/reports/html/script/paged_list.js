// A list that draws one page of rows at a time, which keeps 20,000 requirements quick.

const PAGE_SIZE = 200;

class PagedList {
  // `drawRow` takes an item and the one drawn before it, if any.
  constructor(container, drawRow, pageSize = PAGE_SIZE) {
    this.drawRow = drawRow;
    this.pageSize = pageSize;
    this.items = [];
    this.description = "";
    // The positions of the first item that is drawn, and of the first after those.
    this.start = 0;
    this.end = 0;
    this.caption = element("p", { className: "showing", role: "status" });
    this.rows = element("div", {});
    this.button = element("button", { className: "more", type: "button" }, "Show more");
    this.button.onclick = () => this.showMore();
    container.append(this.caption, this.rows, this.button);
  }

  // Replace the rows by a page of these items.
  show(items, description, start = 0) {
    this.items = items;
    this.description = description;
    this.start = start;
    this.end = start;
    this.rows.replaceChildren();
    this.addRows(this.pageSize);
  }

  // Replace the rows by the page that has this item, or else by the first.
  showPageOf(item, items, description) {
    const position = Math.max(items.indexOf(item), 0);
    this.show(items, description, position - (position % this.pageSize));
  }

  // Add the next page. After the last one, go back to the first.
  showMore() {
    if (this.end === this.items.length) this.show(this.items, this.description);
    else this.addRows(this.pageSize);
    this.rows.lastChild.querySelector("summary, a")?.focus();
  }

  showAll() {
    if (this.start > 0) this.show(this.items, this.description);
    if (this.end < this.items.length) this.addRows(this.items.length);
  }

  addRows(count) {
    const end = Math.min(this.end + count, this.items.length);
    const rows = [];
    for (let position = this.end; position < end; position++) {
      const previous = position > this.start ? this.items[position - 1] : undefined;
      rows.push(this.drawRow(this.items[position], previous));
    }
    this.end = end;
    this.rows.append(element("div", {}, rows));
    this.updateLabels();
  }

  updateLabels() {
    const showsAll = this.end - this.start >= this.items.length;
    const endsWithLast = this.start > 0 && this.end === this.items.length;
    this.button.hidden = showsAll;
    this.button.textContent = endsWithLast ? "Show from the start" : "Show more";
    this.caption.textContent = this.description;
    // The grid has smaller pages, of whole tables, whose numbers would mean nothing to a reader.
    if (!showsAll && this.pageSize === PAGE_SIZE) {
      this.caption.textContent += `, showing ${this.start + 1} to ${this.end}`;
    }
  }
}
