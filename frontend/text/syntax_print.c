// Prints an op's custom form by following its row's syntax.
#include "frontend/text/syntax.h"

typedef struct {
  Printer *p;
  const Op *op;
  Names shown_attrs;
  size_t start; // of the text after the op's name
} Form;

static Regions regions_named(const Op *op, const char *name) {
  int part = find_part(op->schema->regions, name);
  bool many = op->schema->regions.at[part].many;
  return SLICE(op->regions, part, many ? op->regions.count - part : 1);
}

static bool is_present(const Op *op, const char *name) {
  int slot = find_slot(op->schema, name);
  if (slot >= 0 && op->schema->slots.at[slot].static_attr)
    return op_static(op, name).count;
  if (slot >= 0)
    return op_slot(op, slot).count;
  if (find_part(op->schema->regions, name) >= 0)
    return regions_named(op, name).count && regions_named(op, name).at[0]->blocks.count;
  return op_attr(op, name);
}

// A group is printed if the first thing that it names is there.
static bool is_wanted(const Op *op, Elements group) {
  FOR_EACH (element, group)
    if (element.names.count)
      return is_present(op, element.names.at[0]);
  return false;
}

static void print_slot_attr(Printer *p, const Op *op, const AttrSlot *slot) {
  const Attr *attr = op_attr(op, slot->name);
  if (!slot->class) {
    bool in_angles = slot->enumeration->mnemonic && !slot->enumeration->is_bare;
    PRINT(p, in_angles ? "<" : "");
    print_enum_value(p, slot->enumeration, op_int(op, slot->name));
    PRINT(p, in_angles ? ">" : "");
  } else if (!attr) {
    PRINT(p, slot->default_value);
  } else if (slot->class->matches) {
    PRINT(p, attr);
  } else if (attr->kind == ATTR_DENSE_ARRAY) {
    PRINT(p, "[", attr->ints, "]");
  } else if (attr->kind != ATTR_UNIT) {
    print_attr_without_type(p, attr);
  }
}

static void print_successor(Printer *p, const Op *op, int successor) {
  Values args = successor_operands(op, successor);
  PRINT(p, op->successors.at[successor], args.count ? "(" : "");
  print_typed_values(p, args);
  PRINT(p, args.count ? ")" : "");
}

static void print_variable(Printer *p, const Op *op, const Element *element) {
  ElementKind kind = element->kind;
  const char *name = element->names.at[0];
  if (kind == ELEMENT_ATTR) {
    print_slot_attr(p, op, find_attr_slot(op->schema, name));
  } else if (kind == ELEMENT_SUCCESSOR) {
    print_successor(p, op, find_part(op->schema->successors, name));
  } else if (kind == ELEMENT_REGION) {
    Regions regions = regions_named(op, name);
    for (int i = 0; i < regions.count; i++) {
      PRINT(p, i ? ", " : "");
      print_region(p, regions.at[i], ENTRY_ARGS_SHOWN);
    }
  } else if (op->schema->slots.at[element->slot].static_attr) {
    print_mixed_list(p, op, name, "[", "]");
  } else {
    PRINT(p, op_slot(op, element->slot));
  }
}

static bool opens(char c) { return c == '(' || c == '[' || c == '<'; }
static bool closes(char c) { return c == ')' || c == ']' || c == '>'; }
static bool separates(char c) { return c == ':' || c == ',' || c == '='; }

// Takes back the space at `gap` if nothing followed it, or where it would look wrong.
static void close_gap(const Form *form, size_t gap) {
  Text *out = &form->p->out;
  char before = out->at[gap - 1], after = out->at[gap + 1];
  bool joins_name = opens(after) && !separates(before) && !closes(before) &&
                    (form->p->flushed + gap > form->start || after == '(');
  if (after && !opens(before) && !closes(after) && after != ',' && after != ' ' && !joins_name)
    return;
  memmove(out->at + gap, out->at + gap + 1, out->size - gap);
  out->size--;
}

static void print_sequence(const Form *form, Elements elements);

static void print_element(const Form *form, const Element *element) {
  Printer *p = form->p;
  const Op *op = form->op;
  switch (element->kind) {
  case ELEMENT_ATTR_DICT: print_attr_dict(p, op, form->shown_attrs); return;
  case ELEMENT_KEYWORD_ATTR_DICT: print_keyword_attr_dict(p, op, form->shown_attrs); return;
  case ELEMENT_CLAUSES: print_sequence(form, element->body); return;
  case ELEMENT_OPTIONAL:
    print_sequence(form, is_wanted(op, element->body) ? element->body : element->otherwise);
    return;
  default: break;
  }
  size_t gap = p->out.size, flushed = p->flushed;
  PRINT(p, " ");
  if (element->kind == ELEMENT_LITERAL)
    PRINT(p, element->text);
  else if (element->kind == ELEMENT_DIRECTIVE)
    element->directive->print(p, op, element->names);
  else
    print_variable(p, op, element);
  if (p->flushed == flushed)
    close_gap(form, gap);
}

static void print_sequence(const Form *form, Elements elements) {
  for (int i = 0; i < elements.count; i++)
    print_element(form, &elements.at[i]);
}

void print_by_syntax(Printer *p, const Op *op) {
  const Syntax *syntax = op_syntax(p->ctx, op->schema);
  print_sequence(&(Form){p, op, syntax->shown_attrs, p->flushed + p->out.size}, syntax->elements);
}
