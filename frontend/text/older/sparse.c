// Older ops of sparse_tensor.
#include "frontend/ir/encoding.h"
#include "frontend/ir/layout.h"
#include "frontend/text/older/rule.h"

// A dimension's coordinate is that of its level, or follows from those of its block and within it.
static const char *dim_coordinate(Rewrite *r, const Attr *dim_to_level, int dim, Names levels) {
  const char *sum = NULL;
  for (int i = 0; i < levels.count; i++) {
    const AffineExpr *expr = dim_to_level->exprs.at[i];
    const char *term = levels.at[i];
    if (expr->dims != dim_bit(dim))
      continue;
    if (expr->kind == AFFINE_FLOORDIV) {
      const char *size = define(r, "arith.constant %lld : index", (long long)expr->rhs->value);
      term = define(r, "arith.muli %s, %s : index", term, size);
    }
    sum = sum ? define(r, "arith.addi %s, %s : index", sum, term) : term;
  }
  return sum;
}

static const char *dims_of_levels(Rewrite *r, Names levels) {
  const SparseEncoding *encoding = sparse_encoding(hole_type(hole_named(r, "!t")));
  if (!encoding || encoding->levels.count != levels.count)
    PARSE_ERROR(r->p, "expected a sparse tensor, and a coordinate for each of its levels");
  Names dims = {0};
  for (int dim = 0; dim < encoding->dim_to_level->dim_count; dim++) {
    PUSH(r->ctx, dims, dim_coordinate(r, encoding->dim_to_level, dim, levels));
    if (!LAST(dims))
      PARSE_ERROR(r->p, "the levels do not determine dimension %d; write 'tensor.insert'", dim);
  }
  return joined(r->ctx, dims);
}

static const char *dim_coordinates(Rewrite *r, const Hole *list) {
  Names levels = {0};
  FOR_EACH (item, hole_items(list))
    PUSH(r->ctx, levels, hole_text(&item));
  return dims_of_levels(r, levels);
}

// The first `count` level coordinates of !t, which come in a buffer.
static Names load_levels(Rewrite *r, const Hole *buffer, int spared) {
  const SparseEncoding *encoding = sparse_encoding(hole_type(hole_named(r, "!t")));
  Names levels = {0};
  while (encoding && levels.count + spared < encoding->levels.count) {
    const char *at = define(r, "arith.constant %d : index", levels.count);
    PUSH(r->ctx, levels,
         define(r, "memref.load %s[%s] : %s", hole_text(buffer), at,
                hole_text(hole_named(r, "!b"))));
  }
  return levels;
}

static const char *buffered_coordinates(Rewrite *r, const Hole *buffer) {
  return dims_of_levels(r, load_levels(r, buffer, 0));
}

static const char *buffered_prefix(Rewrite *r, const Hole *buffer) {
  return joined(r->ctx, load_levels(r, buffer, 1));
}

static const char *loaded(Rewrite *r, const Hole *value) {
  const Type *type = hole_type(hole_named(r, "!v"));
  if (!is_memref(type))
    return hole_text(value);
  return define(r, "memref.load %s[] : %s", hole_text(value), type_text(type));
}

// Marks an op that changed its tensor in place, for upgrade_structure to give it a result.
static const char *in_place(Rewrite *r, const Hole *unused) {
  (void)unused;
  map_add(&r->p->file->notes, here(r->p).at);
  r->p->file->has_in_place_updates = true;
  return "";
}

// The values came first, among both the buffers and their lengths, and now they come last.
static const char *disassembled(Rewrite *r, const Hole *levels) {
  const char *name = fresh_value(r);
  int count = hole_items(levels).count + 1;
  text_format(&r->before, "%s:%d = sparse_tensor.disassemble", name, 2 * count);
  FOR_EACH (part, NAMES("%s", ":", "!t", "out_lvls(", "$levels", ":", "$types", ") out_vals(", "%v",
                        ":", "!v", ") -> (", "$outs", "),", "!w", ", (", "$lengths", "),", "!n"))
    text_format(&r->before, " %s", hole_named(r, part) ? hole_text(hole_named(r, part)) : part);
  text_append(&r->before, "\n", 1);
  Names results = {0};
  for (int i = 0; i < 2 * count; i++)
    PUSH(r->ctx, results,
         format(r->ctx, "%s#%d", name, i / count * count + (i + count - 1) % count));
  return joined(r->ctx, results);
}

static const char *algorithm(Rewrite *r, const Hole *words) {
  (void)r;
  const char *word = hole_text(words);
  return !*word ? "quick_sort" : same_text(word, "stable") ? "insertion_sort_stable" : word;
}

static const char *sort_attrs_text(Rewrite *r, int64_t keys, const Attr *payload) {
  if (keys < 1 || keys > MAX_RANK)
    PARSE_ERROR(r->p, "expected between 1 and %d keys", MAX_RANK);
  return format(r->ctx, "{perm_map = %s%s%s}", attr_text(identity_map(r->ctx, (int)keys)),
                payload ? ", ny = " : "", payload ? attr_text(payload) : "");
}

// Copies between a buffer for each key and the one buffer that interleaves them.
static void copy_keys(Rewrite *r, Text *out, const char *all, const char *type, bool back) {
  Holes keys = hole_items(hole_named(r, "$keys")), types = hole_items(hole_named(r, "*types"));
  const char *i = fresh_value(r), *zero = define(r, "arith.constant 0 : index");
  const char *one = define(r, "arith.constant 1 : index");
  text_format(out, "scf.for %s = %s to %s step %s {\n", i, zero, hole_text(hole_named(r, "%n")),
              one);
  for (int k = 0; k < keys.count; k++) {
    const char *at = fresh_value(r), *value = fresh_value(r);
    const char *own =
        format(r->ctx, "%s[%s] : %s", hole_text(&keys.at[k]), i, hole_text(&types.at[k]));
    const char *shared = format(r->ctx, "%s[%s] : %s", all, at, type);
    text_format(out, "%s = affine.apply affine_map<(i) -> (i * %d + %d)>(%s)\n", at, keys.count, k,
                i);
    text_format(out, "%s = memref.load %s\nmemref.store %s, %s\n", value, back ? shared : own,
                value, back ? own : shared);
  }
  text_format(out, "}\n");
}

// `%keys jointly %others {...} : type`, with the keys in one buffer.
static const char *interleaved(Rewrite *r, const Hole *keys) {
  const Hole *others = hole_named(r, "$others");
  const char *jointly = others ? format(r->ctx, " jointly %s", hole_text(others)) : "";
  Holes types = hole_items(hole_named(r, "*types"));
  int count = hole_items(keys).count;
  if (!count || types.count != count || hole_attr(hole_named(r, "{a}"), "perm_map"))
    return NULL;
  const char *all = hole_text(keys), *type = hole_text(&types.at[0]);
  if (count > 1) {
    type = type_text(memref_type(INTS(DYNAMIC), element_of(hole_type(&types.at[0]))));
    const char *size = define(r, "affine.apply affine_map<(i) -> (i * %d)>(%s)", count,
                              hole_text(hole_named(r, "%n")));
    all = define(r, "memref.alloc(%s) : %s", size, type);
    copy_keys(r, &r->before, all, type, false);
    copy_keys(r, &r->after, all, type, true);
    text_format(&r->after, "memref.dealloc %s : %s\n", all, type);
  }
  return format(r->ctx, "%s%s %s : %s", all, jointly, sort_attrs_text(r, count, NULL), type);
}

static const char *key_attrs(Rewrite *r, const Hole *dict) {
  const Attr *keys = hole_attr(dict, "nx");
  return sort_attrs_text(r, keys ? keys->integer : 1, hole_attr(dict, "ny"));
}

// Interleaved coordinates are a strided view now. By way of a tensor, mlirc owns the plain copy.
static const char *plain_coordinates(Rewrite *r, const Hole *source) {
  const Type *sparse = hole_type(hole_named(r, "!t")), *plain = hole_type(hole_named(r, "!r"));
  const Attr *level = hole_attr(hole_named(r, "{a}"), "level");
  if (!is_sparse(sparse) || !is_memref(plain) || rank_of(plain) != 1 || plain->layout || !level ||
      level->integer < interleaved_start(sparse) ||
      level->integer >= sparse_encoding(sparse)->levels.count)
    return NULL;
  const char *strided = type_text(with_dynamic_strides(plain));
  const char *view = define(r, "sparse_tensor.coordinates %s %s : %s to %s", hole_text(source),
                            hole_text(hole_named(r, "{a}")), type_text(sparse), strided);
  return define(r, "bufferization.to_tensor %s : %s", view, strided);
}

// Up to 16, the entries of a symmetric file were mirrored. The type's encoding may be what shows
// the release, so it is read first.
static const char *symmetry_before_17(Rewrite *r, const Hole *type) {
  bool is_older =
      is_sparse(hole_type(type)) && (r->p->file->is_before_16 || r->p->file->is_before_17);
  return is_older && !hole_attr(hole_named(r, "{a}"), "expand_symmetry") ? "expand_symmetry" : NULL;
}

static const RuleFunction functions[] = {
    {"plain_coordinates", plain_coordinates},
    {"symmetry_before_17", symmetry_before_17},
    {"dim_coordinates", dim_coordinates},
    {"buffered_coordinates", buffered_coordinates},
    {"buffered_prefix", buffered_prefix},
    {"loaded", loaded},
    {"in_place", in_place},
    {"disassembled", disassembled},
    {"algorithm", algorithm},
    {"interleaved", interleaved},
    {"key_attrs", key_attrs},
    {0},
};

#define LEVEL_BUFFER(old, today)                                                                   \
  {"sparse_tensor." old, "%s , %level",                                                            \
   .replacement = "sparse_tensor." today " %s {level = @literal(%level) : index}"},                \
      {"sparse_tensor." old,                                                                       \
       "%s { dimension =", .replacement = "sparse_tensor." today " %s { level ="}
#define ASSEMBLE(name)                                                                             \
  {"sparse_tensor." name, "%v , $levels : !v , $types to",                                         \
   .replacement = "sparse_tensor.assemble ($levels), %v : ($types), !v to"}
#define DISASSEMBLE(name)                                                                          \
  {"sparse_tensor." name,                                                                          \
   "%s : !t outs ( %v , $levels : !v , $types ) -> !w , ( $outs ) , !n , ( $lengths )",            \
   .replacement = "@disassembled($levels)"}

static const Rule rules[] = {
    {"sparse_tensor.init", "[ $sizes ] {a} : !t",
     .replacement = "tensor.empty(@dynamic_sizes($sizes)) {a} : !t"},
    {"sparse_tensor.new", "expand_symmetry %f {a}",
     .replacement = "sparse_tensor.new %f {expand_symmetry @more_entries({a})}"},
    {"sparse_tensor.new", "%f {a} : !f to !t",
     .replacement = "sparse_tensor.new %f {@symmetry_before_17(!t) @more_entries({a})} : !f to !t"},
    LEVEL_BUFFER("pointers", "positions"),
    LEVEL_BUFFER("indices", "coordinates"),
    {"sparse_tensor.coordinates", "%s {a} : !t to !r",
     .replacement = "bufferization.to_buffer @plain_coordinates(%s) : !r"},
    {"sparse_tensor.insert", "%x into %s [ $at ] {a} : !t",
     .replacement = "tensor.insert %x into %s[@dim_coordinates($at)] {a} : !t"},
    {"sparse_tensor.lex_insert", "%s , %at , %x {a} : !t , !b , !v",
     .replacement =
         "tensor.insert @loaded(%x) into %s[@buffered_coordinates(%at)] : !t@in_place()"},
    {"sparse_tensor.expand", "%s {a} : !t to !v , !f , !b , index",
     .replacement = "sparse_tensor.expand %s {a} : !t to !v, !f, !b"},
    {"sparse_tensor.compress", "%s , %at , %v , %f , %k , %n {a} : !t , !b , !v , !f , !k , index",
     .replacement = "sparse_tensor.compress %v, %f, %k, %n into %s[@buffered_prefix(%at)] "
                    ": !v, !f, !k, !t@in_place()"},
    ASSEMBLE("pack"),
    ASSEMBLE("assemble"),
    DISASSEMBLE("unpack"),
    DISASSEMBLE("disassemble"),
    {"sparse_tensor.sort_coo", "?how %n , $buffers {a} :",
     .replacement = "sparse_tensor.sort @algorithm(?how) %n, $buffers @key_attrs({a}) :"},
    {"sparse_tensor.sort", "?how %n , $keys jointly $others {a} : *types jointly *more",
     .replacement = "sparse_tensor.sort @algorithm(?how) %n, @interleaved($keys) jointly *more"},
    {"sparse_tensor.sort", "?how %n , $keys {a} : *types",
     .replacement = "sparse_tensor.sort @algorithm(?how) %n, @interleaved($keys)"},
    {0},
};

const RuleSet older_sparse = {rules, functions};
