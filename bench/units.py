"""The code bases of the corpus. A code base is wholly `fit` or wholly `held-out`.

One that has been studied, or has had any rule, rate or threshold chosen on it, becomes `fit`.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Unit:
    """One module: some sources, compiled apart and linked. Paths start at the package's root."""

    name: str
    part: str
    package: str
    sources: tuple[str, ...] = ()  # wildcards
    texts: tuple[str, ...] = ()  # sources written here, for libraries that are only headers
    flags: tuple[str, ...] = ()
    language: str = "c"
    config: str = ""  # the config.h that a configure script would have made
    config_names: tuple[str, ...] = field(default=("config.h",), repr=False)  # or so called
    archive: tuple[str, ...] = ()
    needs: tuple[str, ...] = field(default=(), repr=False)  # packages unpacked beside its own
    upstream: bool = field(default=False, repr=False)  # `package` is a source package


def stb(name: str, *headers: str) -> Unit:
    texts = tuple("#include <alloca.h>\n#include <stdlib.h>\n#include <string.h>\n"
                  f"#define STB_{header.upper()}_IMPLEMENTATION\n#include <stb/stb_{header}.h>\n"
                  for header in headers)
    return Unit(name, "fit", "libstb-dev", texts=texts,
                flags=("-DSTBI_NO_THREAD_LOCALS", "-DSTBCC_GRID_COUNT_X_LOG2=10",
                       "-DSTBCC_GRID_COUNT_Y_LOG2=10", "-DSTBVOX_CONFIG_MODE=0"))


def each(folder: str, names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}.c" for name in names.split())


def cxx(name: str, part: str, package: str, text: str) -> Unit:
    return Unit(name, part, package, texts=(text,), language="c++",
                flags=("-std=c++17", "-fdelayed-template-parsing"))


NEWLIB = ("usr/src/newlib/*.tar.xz", "*/newlib/libc", "*/newlib/libm")
NEWLIB_FLAGS = ("-std=gnu11", "-fno-builtin", "-D_COMPILING_NEWLIB", "-nostdlibinc", "-isystem",
                "/usr/include/newlib", "-Inewlib/libm/common")
BINUTILS = ("usr/src/binutils/*.tar.xz", "*/zlib", "*/libiberty", "*/include")
GDB = ("usr/src/gdb.tar.*", "*/libdecnumber", "*/libbacktrace", "*/include")
LENIENT = ("-std=gnu11", "-Wno-implicit-function-declaration", "-Wno-implicit-int",
           "-Wno-int-conversion", "-Wno-incompatible-pointer-types")

STANDARD_HEADERS = "".join(f"#define HAVE_{name}_H 1\n"
                           for name in ("STDLIB", "STRING", "LIMITS", "STDINT", "ALLOCA"))
GNULIB_CONFIG = """
#include <stdalign.h>
#include <stdbool.h>
#define _GL_INLINE static inline
#define _GL_CMP(a, b) (((a) > (b)) - ((a) < (b)))
""" + "".join(f"#define _GL_{name}\n" for name in (
    "EXTERN_INLINE", "UNUSED", "INLINE_HEADER_BEGIN", "INLINE_HEADER_END", "ATTRIBUTE_PURE",
    "ATTRIBUTE_CONST", "ATTRIBUTE_MALLOC", "ATTRIBUTE_NODISCARD", "ATTRIBUTE_MAYBE_UNUSED",
    "ATTRIBUTE_DEALLOC(f, i)", "ATTRIBUTE_DEALLOC_FREE", "ATTRIBUTE_RETURNS_NONNULL",
    "ATTRIBUTE_DEPRECATED", "ATTRIBUTE_FALLTHROUGH"))
XCRYPT_CONFIG = """
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define _CRYPT_PORT_H 1
#define MIN_SIZE(size) static size
""" + "".join(f"#define INCLUDE_{name} 1\n" for name in (
    "descrypt", "gost_yescrypt", "nt", "sha256crypt", "sha512crypt"))

CONTAINERS = """
#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>
template class std::vector<std::string>;
template class std::deque<short>;
template class std::list<double>;
template class std::multiset<unsigned>;
template class std::map<int, std::vector<int>>;
template class std::unordered_map<std::string, float>;
template class std::basic_string<unsigned char>;
void order(std::vector<long> &a, std::vector<std::string> &b, std::vector<float> &c) {
    std::sort(b.begin(), b.end());
    std::stable_sort(a.begin(), a.end());
    std::nth_element(c.begin(), c.begin() + c.size() / 2, c.end());
}
void mix(std::vector<int> &a, std::mt19937 &random) {
    std::shuffle(a.begin(), a.end(), random);
    std::partial_sum(a.begin(), a.end(), a.begin());
    std::rotate(a.begin(), std::max_element(a.begin(), a.end()), a.end());
}
double draw(std::gamma_distribution<double> &d, std::ranlux48 &random) { return d(random); }
"""

RAPIDJSON = """
#include <rapidjson/document.h>
#include <rapidjson/pointer.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
using namespace rapidjson;
bool edit(const char *text, const char *path, StringBuffer &out) {
    Document document;
    document.Parse<kParseFullPrecisionFlag>(text);
    Pointer(path).Set(document, 1.5);
    PrettyWriter<StringBuffer> writer(out);
    return document.Accept(writer);
}
"""

NLOHMANN = """
#include <nlohmann/json.hpp>
std::string reformat(const std::string &text) { return nlohmann::json::parse(text).dump(2); }
"""

FMT = """
#define FMT_HEADER_ONLY
#include <fmt/format.h>
std::string show(const char *f, double a, long b) { return fmt::format(fmt::runtime(f), a, b); }
"""

UTHASH = """
#include <utarray.h>
#include <uthash.h>
#include <utlist.h>
struct item { int id; char name[16]; struct item *prev, *next; UT_hash_handle hh; };
static int by_id(struct item *a, struct item *b) { return a->id - b->id; }
void add(struct item **all, struct item *one) { HASH_ADD_STR(*all, name, one); }
struct item *find(struct item *all, int id) {
    struct item *one;
    HASH_FIND_INT(all, &id, one);
    return one;
}
void drop(struct item **all, struct item *one) { HASH_DEL(*all, one); }
void sort(struct item **all) { HASH_SORT(*all, by_id); }
void sort_list(struct item **all) { DL_SORT(*all, by_id); }
void unlink_item(struct item **all, struct item *one) { CDL_DELETE(*all, one); }
void insert(UT_array *array, void *one, unsigned at) { utarray_insert(array, one, at); }
"""

KLIB = """
#include <htslib/khash.h>
#include <htslib/kseq.h>
#include <htslib/ksort.h>
KSORT_INIT_GENERIC(int)
KSORT_INIT_GENERIC(double)
KSORT_INIT_STR
KHASH_INIT2(words, , kh_cstr_t, int, 1, kh_str_hash_func, kh_str_hash_equal)
KHASH_INIT2(numbers, , khint64_t, float, 1, kh_int64_hash_func, kh_int64_hash_equal)
int fill(int file, void *buffer, int size);
KSEQ_INIT2(, int, fill)
"""

FAST_FLOAT = """
#include <fast_float/fast_float.h>
const char *read(const char *at, const char *end, float &a, double &b) {
    return fast_float::from_chars(fast_float::from_chars(at, end, a).ptr, end, b).ptr;
}
"""

EIGEN = """
#define EIGEN_DONT_VECTORIZE
#include <eigen3/Eigen/Core>
using namespace Eigen;
float spread(const VectorXf &a) { return (a.array() - a.mean()).abs().maxCoeff(); }
void blend(ArrayXd &a, const ArrayXd &b, double t) { a = a * t + b.sqrt().min(a); }
void apply(VectorXd &y, const MatrixXd &a, const VectorXd &x) { y.noalias() += a * x; }
void flip(MatrixXi &a, const MatrixXi &b) { a = b.transpose().rowwise().reverse(); }
void sums(RowVectorXf &s, const MatrixXf &a) { s = a.colwise().squaredNorm(); }
Matrix4f chain(const Matrix4f &a, const Matrix4f &b) { return a * b - b; }
"""

CIMG = """
#define cimg_display 0
#define cimg_verbosity 0
#include <CImg.h>
using namespace cimg_library;
void factor(CImg<double> &a, CImg<double> &u, CImg<double> &s, CImg<double> &v) { a.SVD(u, s, v); }
void solve(CImg<float> &a, CImg<float> &b, CImg<int> &rows) { bool odd; a._LU(rows, odd); }
void spread(CImg<unsigned char> &a, CImg<float> &b) { a.equalize(256); b.cumulate('x'); }
void turn(CImg<short> &a) { a.mirror('x').transpose(); }
"""

JAMA = """
#include <tnt/tnt.h>
using namespace TNT;
#include <jama/jama_cholesky.h>
#include <jama/jama_lu.h>
#include <jama/jama_qr.h>
#include <jama/jama_svd.h>
template class JAMA::Cholesky<float>;
template class JAMA::LU<double>;
template class JAMA::QR<float>;
template class JAMA::SVD<double>;
"""

NANOFLANN = """
#include <nanoflann.hpp>
using namespace nanoflann;
struct Cloud {
    std::vector<std::vector<float>> points;
    size_t kdtree_get_point_count() const { return points.size(); }
    float kdtree_get_pt(size_t at, size_t axis) const { return points[at][axis]; }
    template <class Box> bool kdtree_get_bbox(Box &) const { return false; }
};
size_t nearest(const Cloud &cloud, int axes, const float *to, uint32_t *found, float *distances) {
    KDTreeSingleIndexAdaptor<L2_Adaptor<float, Cloud>, Cloud> tree(axes, cloud);
    return tree.knnSearch(to, 8, found, distances);
}
"""

CPPTOML = """
#include <limits>
#include <cpptoml.h>
std::shared_ptr<cpptoml::table> read(std::istream &in) { return cpptoml::parser(in).parse(); }
"""

ROBIN_MAP = """
#include <tsl/robin_map.h>
#include <tsl/robin_set.h>
template class tsl::robin_map<long, double>;
template class tsl::robin_set<unsigned>;
"""

PDQSORT = """
#include <pdqsort.h>
struct Point { short x, y; bool operator<(Point p) const { return x < p.x || y < p.y; } };
void sort(float *a, Point *b, int n) { pdqsort(a, a + n); pdqsort(b, b + n); }
"""

UTFCPP = """
#include <utf8.h>
std::u16string widen(const std::string &s) { return utf8::utf8to16(utf8::replace_invalid(s)); }
std::string narrow(const std::u16string &s) { return utf8::utf16to8(s); }
long length(const std::string &s) { return utf8::distance(s.begin(), s.end()); }
"""

JUCE = "usr/share/juce/modules"
BOX2D = """
#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstring>
#include <limits>
namespace juce {
using int8 = signed char; using int16 = short; using int32 = int; using std::swap;
using uint8 = unsigned char; using uint16 = unsigned short; using uint32 = unsigned;
template <class... Any> void ignoreUnused(Any &&...) {}
}
using namespace juce;
#define jassert(truth)
""" + "".join(f'#include "{JUCE}/juce_box2d/box2d/{name}.cpp"\n' for name in (
    "Collision/b2BroadPhase", "Collision/b2CollidePolygon", "Collision/b2Distance",
    "Collision/b2DynamicTree", "Collision/Shapes/b2PolygonShape", "Common/b2BlockAllocator",
    "Common/b2Math", "Dynamics/b2Body", "Dynamics/Contacts/b2ContactSolver",
    "Dynamics/Joints/b2RevoluteJoint", "Rope/b2Rope"))
LV2 = f"{JUCE}/juce_audio_processors/format_types/LV2_SDK"
RING = "usr/share/cargo/registry/ring-0.16.20"
WEBP = "usr/share/gocode/src/github.com/bep/gowebp/libwebp_src"
OGG = "-I../../packages/libogg-dev/usr/include"
VPX_CONFIG = """
#define INLINE inline
#include <stddef.h>
#include "vpx/vpx_integer.h"
#include "vpx_dsp/vpx_dsp_common.h"
#include "vpx_dsp/vpx_filter.h"
"""
SPEEX_CONFIG = "#include <stdint.h>\n#define _SPEEX_TYPES_H\n#define EXPORT\n" + "".join(
    f"typedef {name}_t spx_{name}_t;\n" for name in ("int16", "uint16", "int32", "uint32"))

UNITS = [
    Unit("duktape", "fit", "duktape-dev", ("usr/share/duktape/duktape.c",)),
    stb("stb-image", "image", "image_write", "image_resize", "dxt"),
    stb("stb-text", "truetype", "sprintf", "c_lexer", "rect_pack", "include", "ds"),
    stb("stb-other", "vorbis", "perlin", "divide", "hexwave", "connected_components",
        "herringbone_wang_tile", "voxel_render", "leakcheck"),
    Unit("newlib-math", "fit", "newlib-source", each("newlib/libm/math", "e_* k_* ef_[a-l]*"),
         flags=NEWLIB_FLAGS, archive=NEWLIB),
    Unit("newlib-c", "fit", "newlib-source",
         each("newlib/libc/string", "mem* strc* strn* strs* strt* wcsn*")
         + each("newlib/libc/stdlib", "dtoa mprec strtod strtol strtoull rand48 a64l")
         + each("newlib/libc/search", "qsort bsearch tsearch tdelete hash_func")
         + each("newlib/libc/time", "mktime gmtime_r"), flags=NEWLIB_FLAGS, archive=NEWLIB),
    Unit("zlib", "fit", "binutils-source",
         each("zlib", "adler32 crc32 deflate inf* trees gzread gzwrite")
         + each("zlib/examples", "enough gun gzappend"), flags=(*LENIENT, "-Izlib"),
         archive=BINUTILS),
    Unit("cglm", "fit", "libcglm-dev", texts=("#include <cglm/cglm.h>",),
         flags=("-Dalways_inline=used",)),
    Unit("uthash", "fit", "uthash-dev", texts=(UTHASH,)),
    cxx("libstdc++", "fit", "", CONTAINERS),
    cxx("rapidjson", "fit", "rapidjson-dev", RAPIDJSON),
    cxx("nlohmann-json", "fit", "nlohmann-json3-dev", NLOHMANN),
    Unit("libiberty", "fit", "binutils-source",
         each("libiberty", "cp-demangle d-demangle rust-demangle hashtab fibheap splay-tree sort "
              "dyn-string floatformat md5 sha1 obstack argv"),
         flags=(*LENIENT, "-Iinclude", "-DHAVE_CONFIG_H"), config=STANDARD_HEADERS,
         archive=BINUTILS),
    Unit("gnulib", "fit", "gnulib",
         each("usr/share/gnulib/lib", "mini-gmp des rijndael-alg-fst arctwo arcfour "
              "gl_rbtree_list gl_avltree_oset gl_carray_list crc"),
         flags=(*LENIENT, "-iquote", "usr/share/gnulib/lib"), config=GNULIB_CONFIG),
    Unit("libxcrypt", "fit", "libxcrypt-source",
         each("usr/src/libxcrypt/lib", "alg-des alg-gost3411-2012-core alg-md4 alg-sha256 "
              "alg-sha512"), flags=(*LENIENT, "-include", "config.h"), config=XCRYPT_CONFIG),
    Unit("xxhash", "fit", "libxxhash-dev",
         texts=("#define XXH_STATIC_LINKING_ONLY\n#define XXH_IMPLEMENTATION\n"
                "#include <xxhash.h>",)),
    Unit("jsmn", "fit", "libjsmn-dev", texts=("#include <jsmn.h>",)),
    Unit("qoi", "fit", "libqoi-dev", texts=("#define QOI_IMPLEMENTATION\n#include <qoi.h>",)),
    Unit("decnumber", "fit", "gdb-source", each("libdecnumber", "decNumber decContext"),
         flags=(*LENIENT, "-Ilibbacktrace"), archive=GDB),
    Unit("backtrace", "fit", "gdb-source", each("libbacktrace", "dwarf elf sort"),
         flags=(*LENIENT, "-Iinclude", "-DBACKTRACE_ELF_SIZE=64"), config=STANDARD_HEADERS,
         archive=GDB),
    Unit("klib", "fit", "libhts-dev", texts=(KLIB,)),
    Unit("voxelizer", "fit", "libtinyobjloader-dev",
         texts=("#define VOXELIZER_IMPLEMENTATION\n#include <voxelize/voxelizer.h>",),
         flags=("-Iusr/share/doc/libtinyobjloader-dev/examples",)),
    cxx("tinyobjloader", "fit", "libtinyobjloader-dev",
        "#define TINYOBJLOADER_IMPLEMENTATION\n#include <tiny_obj_loader.h>"),
    cxx("fast-float", "fit", "libfast-float-dev", FAST_FLOAT),
    cxx("fmt", "fit", "libfmt-dev", FMT),
    Unit("nanovg", "fit", "dpf-source", ("usr/share/dpf/dgl/src/nanovg/nanovg.c",),
         language="c++", flags=("-DNVG_NO_STB", "-DSTBTT_STATIC")),
    Unit("brotli", "fit", "brotli",
         each("c/dec", "bit_reader huffman state")
         + each("c/enc", "bit_cost brotli_bit_stream cluster entropy_encode histogram"),
         flags=("-Ic/include",), upstream=True),
    Unit("lua", "fit", "lua5.4", each("src", "lapi lcode lgc llex lobject lstring lstrlib ltable"),
         upstream=True),
    Unit("giflib", "fit", "giflib", each(".", "dgif_lib egif_lib gif_font gif_hash gifalloc"),
         flags=LENIENT, upstream=True),
    Unit("cjson", "fit", "cjson", each(".", "cJSON cJSON_Utils"), upstream=True),
    Unit("zopfli", "fit", "zopfli", ("src/zopfli/*.c",), upstream=True),
    Unit("tommath", "fit", "libtommath", ("bn_s_mp_*.c", "bn_mp_[a-m]*.c"), upstream=True),
    Unit("ring", "fit", "librust-ring-dev",
         each(f"{RING}/crypto", "mem limbs/limbs poly1305/poly1305 fipsmodule/bn/* "
              "fipsmodule/aes/aes_nohw fipsmodule/ec/gfp_p384"),
         flags=(f"-I{RING}/include", "-DOPENSSL_NO_ASM")),
    Unit("box2d", "fit", "juce-modules-source-data", texts=(BOX2D,), language="c++",
         flags=("-std=c++17", "-I.")),
    cxx("eigen", "fit", "libeigen3-dev", EIGEN),
    cxx("cimg", "fit", "cimg-dev", CIMG),
    Unit("vorbis", "fit", "libvorbis",
         each("lib", "bitrate block codebook envelope floor0 info lpc lsp mdct res0 sharedbook"),
         flags=(*LENIENT, "-Iinclude", "-Ilib", OGG, "-include", "alloca.h"),
         needs=("libogg-dev",), upstream=True),
    Unit("theora", "fit", "libtheora",
         each("lib", "bitpack dequant encfrag fdct fragment huffdec huffenc idct internal quant "
              "state tokenize"), flags=(*LENIENT, "-Iinclude", OGG), needs=("libogg-dev",),
         upstream=True),
    Unit("speex", "fit", "speex",
         each("libspeex", "bits cb_search filters lpc lsp ltp quant_lsp speex stereo vq"),
         flags=(*LENIENT, "-Iinclude", "-DFIXED_POINT", "-DVAR_ARRAYS", "-include", "config.h"),
         config=SPEEX_CONFIG, upstream=True),
    Unit("flac", "fit", "flac",
         each("src/libFLAC", "bitreader bitwriter crc fixed format memory metadata_object"),
         flags=(*LENIENT, "-Iinclude", "-Isrc/libFLAC/include", "-DHAVE_LROUND", "-DHAVE_STDINT_H",
                '-DPACKAGE_VERSION="0"'), upstream=True),
    Unit("libyaml", "fit", "libyaml", each("src", "api dumper loader parser reader writer"),
         flags=("-Iinclude", '-DYAML_VERSION_STRING="0"',
                *(f"-DYAML_VERSION_{part}=0" for part in ("MAJOR", "MINOR", "PATCH"))),
         upstream=True),
    Unit("meschach", "fit", "meschach",
         each(".", "bkpfacto chfactor givens hessen hsehldr lufactor matop norm pxop qrfactor "
              "schur submat svd"), flags=(*LENIENT, "-DHUGE=1e300"), upstream=True),
    Unit("liblinear", "fit", "liblinear", ("linear.cpp", "tron.cpp"), language="c++",
         upstream=True),
    Unit("vpx", "fit", "libvpx",
         each("vpx_dsp", "add_noise avg bitreader bitwriter deblock fwd_txfm intrapred loopfilter "
              "prob quantize ssim")
         + each("vp8/common", "dequantize extend filter idctllm loopfilter_filters treecoder"),
         flags=(*LENIENT, "-I."), upstream=True, config=VPX_CONFIG,
         config_names=("vpx_config.h", "vpx_dsp_rtcd.h", "vp8_rtcd.h")),
    Unit("opus", "fit", "opus",
         each("celt", "bands celt_lpc cwrs ent* laplace mathops pitch vq")
         + each("silk", "A2NLSF LPC_* NLSF_[Vdsu]* ana_filt_bank_1 biquad_alt bwexpander* "
                "code_signs gain_quant shell_coder sort stereo_*"),
         flags=("-Iinclude", "-Icelt", "-Isilk", "-DOPUS_BUILD", "-DFIXED_POINT", "-DVAR_ARRAYS"),
         upstream=True),
    Unit("libpng", "fit", "libpng1.6", each(".", "png pngrtran pngset pngtrans pngwtran"),
         flags=("-include", "scripts/pnglibconf.h.prebuilt", "-DPNG_ARM_NEON_OPT=0",
                "-I../../packages/zlib1g-dev/usr/include"), needs=("zlib1g-dev",), upstream=True),
    Unit("tinyxml2", "fit", "tinyxml2", ("tinyxml2.cpp",), language="c++", upstream=True),
    Unit("faad", "fit", "faad2",
         each("libfaad", "filtbank lt_predict mdct ms output pns sbr_e_nf sbr_fbt sbr_qmf tns"),
         flags=(*LENIENT, "-Iinclude", "-DSTDC_HEADERS", "-DHAVE_MEMCPY", "-include", "config.h"),
         config=STANDARD_HEADERS, upstream=True),
    Unit("lame", "fit", "lame", each("libmp3lame", "fft gain_analysis quantize_pvt takehiro util"),
         flags=(*LENIENT, "-Iinclude", "-DHAVE_CONFIG_H", "-DSTDC_HEADERS",
                "-Dieee754_float32_t=float"), config=STANDARD_HEADERS, upstream=True),
    Unit("libde265", "fit", "libde265", ("libde265/fallback-dct.cc", "libde265/fallback-motion.cc"),
         language="c++", flags=("-I.", "-Ilibde265", "-DHAVE_ALLOCA_H"), upstream=True),
    Unit("libyuv", "fit", "libyuv", ("source/row_common.cc", "source/rotate_common.cc",
                                     "source/scale_common.cc"),
         language="c++", flags=("-Iinclude", "-DLIBYUV_DISABLE_NEON", "-DLIBYUV_DISABLE_X86"),
         upstream=True),
    Unit("leptonica", "fit", "leptonlib",
         each("src", "binexpand binreduce convolve edge graymorph pixarith rank scale2"),
         flags=(*LENIENT, "-Isrc"), config="#define L_LITTLE_ENDIAN",
         config_names=("endianness.h",), upstream=True),
    Unit("openjpeg", "fit", "openjpeg2", each("src/lib/openjp2", "dwt invert mct sparse_array"),
         flags=LENIENT, config="#define OPJ_HAVE_STDINT_H\n#define OPJ_HAVE_INTTYPES_H\n",
         config_names=("opj_config.h", "opj_config_private.h"), upstream=True),
    Unit("speexdsp", "fit", "speexdsp", each("libspeexdsp", "filterbank mdf preprocess resample"),
         flags=(*LENIENT, "-Iinclude", "-DFIXED_POINT", "-include", "config.h"),
         config=SPEEX_CONFIG, upstream=True),

    Unit("webp", "held-out", "golang-github-bep-gowebp-dev",
         each(f"{WEBP}/src/dsp", "alpha_processing enc filters lossless_enc rescaler ssim")
         + each(f"{WEBP}/src/utils", "bit_* huffman_* quant_levels_utils")
         + each(f"{WEBP}/src/enc", "analysis_enc iterator_enc tree_enc")
         + each(f"{WEBP}/src/dec", "frame_dec buffer_dec") + each(f"{WEBP}/src/mux", "muxinternal"),
         flags=(f"-I{WEBP}",)),
    Unit("serd", "held-out", "juce-modules-source-data",
         each(f"{LV2}/serd/src", "base64 env node string uri writer")
         + each(f"{LV2}/sord/src", "sord zix/*"),
         flags=(*LENIENT, f"-I{LV2}", f"-I{LV2}/serd", f"-I{LV2}/sord", f"-I{LV2}/sord/src")),
    Unit("blake3", "held-out", "librust-blake3-dev",
         each("usr/share/cargo/registry/blake3-*/c", "blake3 blake3_portable")),
    Unit("jama", "held-out", "libjama-dev", texts=(JAMA,), language="c++",
         flags=("-std=c++17", "-fdelayed-template-parsing", "-I../libtnt-dev/usr/include",
                "-I../libtnt-dev/usr/include/tnt"), needs=("libtnt-dev",)),
    cxx("nanoflann", "held-out", "libnanoflann-dev", NANOFLANN),
    cxx("cpptoml", "held-out", "libcpptoml-dev", CPPTOML),
    cxx("robin-map", "held-out", "robin-map-dev", ROBIN_MAP),
    cxx("pdqsort", "held-out", "pdqsort-dev", PDQSORT),
    cxx("utfcpp", "held-out", "libutfcpp-dev", UTFCPP),
]
