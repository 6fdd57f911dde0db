"""The C++ of `_checks`.

It is compiled along with the caller's source and flags, where any ordinary name may be a macro. So
each name in it gets a prefix, but for keywords, reserved names and $placeholders.
"""

import re
from string import Template

RESERVED = re.compile(
    r"""(?:alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|char8_t|
    char16_t|char32_t|class|co_await|co_return|co_yield|compl|concept|const|const_cast|consteval|
    constexpr|constinit|continue|decltype|default|defined|delete|do|double|dynamic_cast|else|enum|
    explicit|export|extern|false|float|for|friend|goto|if|inline|int|long|mutable|namespace|new|
    noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected|public|register|
    reinterpret_cast|requires|return|short|signed|sizeof|static|static_assert|static_cast|struct|
    switch|template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|union|unsigned|
    using|virtual|void|volatile|wchar_t|while|xor|xor_eq|_[A-Z_]\w*)""",
    re.VERBOSE,
)


def _prefixed(code: str) -> Template:
    def prefix(name: re.Match[str]) -> str:
        return name[0] if RESERVED.fullmatch(name[0]) else f"cccl_py_{name[0]}"

    return Template(re.sub(r"(?<![\w$#'])[A-Za-z_]\w*", prefix, re.sub(r"//.*", "", code)))


HEADER = _prefixed("""
// The library renames a function that is named like one of CUDA's, wherever "void" precedes it.
#define symbol(declaration) drop_## declaration
#define drop_$void

#ifdef __CUDACC_RTC__
#define offset_of(T, member) ((char*)&((T*)0)->member - (char*)0)
#else
#pragma $allow_offsetof
#define offset_of(T, member) __builtin_offsetof(T, member)
#endif

namespace checks {
// A number or class that does not fit the data. Member 0 is the parameter as a whole.
struct Value { int member, offset, size, kind; };

// Incomplete unless all is well, so that the compiler's error spells out the arguments.
template <int check, int member, int offset, int size, int kind> struct Misfit;
template <int check> struct Misfit<check, 0, 0, 0, 0> {};
// NVRTC 12.4 names an incomplete type only as the argument of a template that it is instantiating.
template <class T> struct Verdict { T complete; };

template <class M, class C> void data_member(M C::*);

template <class T> struct Extents { using Element = T; static constexpr bool is_array = false; };
template <class T, decltype(sizeof 0) count> struct Extents<T[count]> {
  using Element = typename Extents<T>::Element;
  static constexpr bool is_array = true;
};

// As in `byte_kinds`, with 'u' for an unsigned integer or an address, and 0 for anything else.
template <class T> constexpr char number_kind() {
  if constexpr (__is_class(T) || __is_union(T) || Extents<T>::is_array) {
    return 0;
  } else if constexpr (__is_enum(T) || requires(T value) { static_cast<const void*>(value); }) {
    return 'u';
  } else if constexpr (requires { T(0.5); }) {
    if (T(0.5) != T(0) && T(0.5) != T(1)) return sizeof(T) == 2 ? 'h' : 'f';
    return T(-1) < T(0) ? 'i' : 'u';
  } else {
    return 0;
  }
}

// Walks through a parameter's type, and keeps the first value that does not fit `Data`.
template <class Data> struct Walk {
  Value misfit{};

  static constexpr bool is_within(int offset, int size, char one, char other) {
    for (int i = offset; i < offset + size; ++i) {
      if (Data::byte(i) != one && Data::byte(i) != other) return false;
    }
    return true;
  }
  static constexpr bool is_one_number(int offset, int size) {
    return offset + size <= Data::size && !is_within(offset, 1, '-', '.') &&
           is_within(offset + 1, size - 1, '-', '-') && Data::byte(offset + size) != '-';
  }
  static constexpr bool fits(int offset, int size, char kind) {
    if (offset + size > Data::size) return false;
    if (is_within(offset, size, '.', '.')) return true;
    const char field = Data::byte(offset) == 'j' ? 'f' : Data::byte(offset);
    const bool is_integer = kind == 'i' || kind == 'u';
    if (is_one_number(offset, size)) {
      // A 16-bit float often travels as its bits.
      return field == kind || (is_integer ? field != 'f' : kind != 'f' && field == 'i');
    }
    if (!is_integer || field != 'i') return false;
    // NumPy makes an int64 of a Python int, and small values of it read the same as an int.
    if (Data::is_state && is_within(offset + 1, size - 1, '-', '-')) return true;
    // Several integers, compared as one key.
    return Data::is_record && is_within(offset, size, 'i', '-') && Data::byte(offset + size) != '-';
  }
  constexpr void refuse(int member, int offset, int size, char kind) {
    if (misfit.size == 0) misfit = {member, offset, size, kind};
  }
  constexpr void number(int member, int offset, int size, char kind) {
    if (!fits(offset, size, kind)) refuse(member, offset, size, kind);
  }

  // Whether a run of these stands for bytes, whatever they hold.
  template <class T> static constexpr bool is_word() {
    return number_kind<T>() && (sizeof(T) == 1 || (Data::is_record && number_kind<T>() == 'u'));
  }

  template <class T> constexpr void visit(int member, int offset) {
    constexpr int size = sizeof(T);
    if constexpr (Extents<T>::is_array) {
      using Element = typename Extents<T>::Element;
      for (int at = offset; at < offset + size && !is_word<Element>(); at += int(sizeof(Element))) {
        if (at != offset && at >= Data::size) break;  // a state may fill only the start of a table
        visit<Element>(member, at);
      }
    } else if constexpr (number_kind<T>() != 0) {
      number(member, offset, size, number_kind<T>());
    } else if (const char kind = Data::short_float_kind(static_cast<T*>(nullptr))) {
      number(member, offset, size, kind);
    } else if constexpr (__is_class(T)) {
      // Such as a float2 or a GPU's std::complex, which is more aligned than NumPy's complex.
      if (offset < Data::size && Data::byte(offset) == 'j') refuse(member, offset, size, 'c');
      // A library without records carries a small struct in one number. In a state, it would be
      // reading the first of several numbers as if it were all of them.
      const bool may_carry = Data::is_record || !Data::is_state || !Data::is_array;
      Members members{*this, offset, may_carry && is_one_number(offset, size) ? size : 0};
      Data::template visit_members<T>(members);
#ifndef $imag
      if constexpr (requires(T complex) { complex.$imag(); }) {
        using Part = decltype(+static_cast<T*>(nullptr)->$imag());
        if constexpr (2 * sizeof(Part) == size) members.template add<Part[2]>(member, 0, -1, true);
      }
#endif
      if (size == Data::size && members.out_of_order > 1 && !misfit.size) misfit = members.moved;
    }
  }

  struct Members {
    Walk& walk;
    int start, least_size;
    int out_of_order = 0;  // one may be a coincidence of names, but a swap makes two
    Value moved{};

    // `field_offset` is that of the data's field of the same name, or -1.
    template <class T> constexpr void add(int member, int offset, int field_offset, bool is_used) {
      if (field_offset >= 0 && field_offset != offset && out_of_order++ == 0) {
        moved = {member, offset, int(sizeof(T)), 'n'};
      }
      using Element = typename Extents<T>::Element;
      if (!is_used || int(sizeof(Element)) < least_size) return;
      walk.template visit<T>(member, start + offset);
      // An inner class whose floats run into padding has been moved by its alignment.
      const int end = start + offset + int(sizeof(T));
      if (number_kind<Element>() == 'f' && start != 0 && end <= Data::size &&
          Data::byte(start) == 'f' && Data::byte(end - 1) == '.') {
        walk.refuse(member, start + offset, sizeof(T), 'f');
      }
    }
  };

  template <class T> constexpr void parameter() {
    constexpr int size = sizeof(T);
    constexpr bool is_whole = __is_class(T) || __is_union(T) || __is_enum(T) || Data::is_number;
    if (!Data::is_state && (is_whole ? Data::size != size : Data::size % size != 0)) {
      refuse(0, 0, size, 's');
    } else if (is_whole || !is_word<T>()) {
      visit<T>(0, 0);
      if (number_kind<T>() && Data::is_array && 2 * size <= Data::size) visit<T>(0, size);
    }
  }
};

template <class T, class Data> constexpr Value first_misfit() {
  Walk<Data> walk;
  if constexpr (requires(T* type) { type + 1; *type; sizeof(T); }) {
    walk.template parameter<T>();
  }
  return walk.misfit;
}

template <int check, class Data, class Parameter> struct Check {};
template <int check, class Data, class T> struct Check<check, Data, T*> {
  static constexpr Value found = first_misfit<T, Data>();
  Verdict<Misfit<check, found.member, found.offset, found.size, found.kind>> verdict;
};
template <int check, class Data, class T> struct Check<check, Data, T&> : Check<check, Data, T*> {};
template <int check, class Data> requires(Data::is_answer) struct Check<check, Data, int&> {};

template <class... Checks> struct All : Checks... {};

// Converts to the pointer that a function takes, and checks only that of the overload chosen.
template <int check, class Data> struct Argument {
  template <class T> constexpr operator T*() const {
    static_assert(sizeof(Check<check, Data, T*>) != 0);
    return nullptr;
  }
};
}
""").substitute(
    void="void", imag="imag", allow_offsetof='GCC diagnostic ignored "-Winvalid-offsetof"'
)

DATA = _prefixed("""
struct Data_$id {
  static constexpr int size = $size;
  static constexpr bool is_number = $is_number, is_record = $is_record, is_array = $is_array,
                        is_state = $is_state, is_answer = $is_answer;
  static constexpr char byte(int offset) { return $kinds[offset]; }

  static constexpr char short_float_kind(const volatile void*) { return 0; }
#ifdef __CUDA_FP16_TYPES_EXIST__
  static constexpr char short_float_kind(const volatile __half*) { return 'h'; }
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
  static constexpr char short_float_kind(const volatile __nv_bfloat16*) { return 'b'; }
#endif

  template <class T, class Members> static constexpr void visit_members(Members& members) {
    (void)members;
$members
  }
};
""")

MEMBER = _prefixed("""#ifndef $name
if constexpr (requires { checks::data_member(&T::$name); sizeof(T::$name); })
  members.template add<decltype(T::$name)>($index, offset_of(T, $name), $offset, $is_used);
#endif
""")

# The library deduces an operator's parameters from its address, and so does this.
SIGNATURE = _prefixed("""
template <$classes> checks::All<$checks> signature_$id(void (*)($parameters));
static_assert(sizeof(decltype(signature_$id(::$symbol))) != 0);
""")
SYMBOL = _prefixed("symbol(void $name)")
PARAMETER = _prefixed("Parameter_$check")
CHECK = _prefixed("checks::Check<$check, Data_$id, Parameter_$check>")

# An iterator calls its transform by name, and so does this.
CALL = _prefixed("\n[[maybe_unused]] inline void call_$id() { $name($arguments); }\n")
ARGUMENT = _prefixed("checks::Argument<$check, Data_$id>{}")

MISFIT = re.compile(r"cccl_py_Misfit<(\d+), (\d+), (\d+), (\d+), (\d+)>")
