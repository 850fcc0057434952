// IEEE 754 arithmetic with E bits of exponent and M of fraction. It rounds to nearest, and treats
// NaNs as SSE does: the first one is the result, made quiet, and a new one has its sign set.

// It halves the stretch that holds the first one. The count for x = 0 is unspecified.
module tdcc_leading_zeros #(parameter W = 32) (input [W-1:0] x, output reg [7:0] count);
  reg [127:0] rest;
  integer level;
  always @* begin
    rest = x << 128 - W;
    count = 0;
    for (level = $clog2(W) - 1; level >= 0; level = level - 1) begin
      count[level] = ~|(rest >> 128 - (1 << level));
      if (count[level]) rest = rest << (1 << level);
    end
  end
endmodule

// A finite x is significand * 2^exponent. With NORMAL, the significand's top bit is set, or x is 0.
module tdcc_unpack #(parameter E = 8, M = 23, NORMAL = 1) (
  input [E+M:0] x, output signed [15:0] exponent, output [M:0] significand, output zero, infinite, nan
);
  wire subnormal = ~|x[E+M-1:M];
  wire [M:0] given = {~subnormal, x[M-1:0]};
  wire [7:0] zeros;
  tdcc_leading_zeros #(M + 1) counter (given, zeros);
  wire [7:0] shift = NORMAL ? zeros : 8'd0;
  assign zero = ~|x[E+M-1:0];
  assign infinite = &x[E+M-1:M] & ~|x[M-1:0];
  assign nan = &x[E+M-1:M] & |x[M-1:0];
  assign significand = given << shift;
  assign exponent = NORMAL && zero ? -8000 : (x[E+M-1:M] | subnormal) - shift - ((1 << (E - 1)) - 1 + M);
endmodule

// The float nearest to significand * 2^exponent.
module tdcc_round #(parameter E = 8, M = 23, W = 32) (
  input sign, input signed [15:0] exponent, input [W-1:0] significand, output [E+M:0] y
);
  wire [7:0] zeros;
  tdcc_leading_zeros #(W) counter (significand, zeros);
  wire [W-1:0] normal = significand << zeros;
  wire signed [15:0] biased = exponent - zeros + (W - 2 + (1 << (E - 1)));
  wire [5:0] excess = biased > 0 ? 0 : biased < -M - 2 ? M + 3 : 1 - biased;
  wire [W+M+2:0] aligned = {normal, {M + 3{1'b0}}} >> excess;
  wire up = aligned[W+1] & (aligned[W+2] | (|aligned[W:0]));
  wire [E-1:0] below = biased > 0 ? biased - 1 : 0;
  wire [E+M-1:0] magnitude = {below, {M{1'b0}}} + aligned[W+M+2:W+2] + up;
  assign y = ~|significand ? {sign, {E + M{1'b0}}}
           : biased >= (1 << E) - 1 ? {sign, {E{1'b1}}, {M{1'b0}}} : {sign, magnitude};
endmodule

// The rounded sum of two finite numbers, of which the larger has the larger exponent.
module tdcc_sum #(parameter E = 8, M = 23, W = 24) (
  input sa, input signed [15:0] ea, input [W-1:0] ma,
  input sb, input signed [15:0] eb, input [W-1:0] mb, output [E+M:0] y
);
  wire swap = eb > ea || eb == ea && mb > ma;
  wire signed [15:0] exponent = (swap ? eb : ea) - 16'sd3;
  wire [15:0] distance = swap ? eb - ea : ea - eb;
  wire [6:0] shift = distance > W + 3 ? W + 3 : distance;
  wire [2*W+5:0] shifted = {swap ? ma : mb, {W + 6{1'b0}}} >> shift;
  wire [W+3:0] greater = {swap ? mb : ma, 3'b0}, lesser = shifted[2*W+5:W+3] | (|shifted[W+2:0]);
  wire [W+3:0] sum = sa == sb ? greater + lesser : greater - lesser;
  tdcc_round #(E, M, W + 4) rounder (~|sum ? sa & sb : swap ? sb : sa, exponent, sum, y);
endmodule

// Puts the first NaN among the inputs, a new NaN or an infinity in the place of a finite result.
module tdcc_special #(parameter E = 8, M = 23) (
  input [E+M:0] a, b, c, input [2:0] nan, input invalid, infinite, sign, input [E+M:0] finite, output [E+M:0] y
);
  assign y = |nan ? (nan[2] ? a : nan[1] ? b : c) | {1'b1, {M - 1{1'b0}}}
           : invalid ? {{E + 2{1'b1}}, {M - 1{1'b0}}}
           : infinite ? {sign, {E{1'b1}}, {M{1'b0}}} : finite;
endmodule

module tdcc_fadd #(parameter E = 8, M = 23, SUBTRACT = 0) (input [E+M:0] a, b, output [E+M:0] y);
  wire signed [15:0] ea, eb;
  wire [M:0] ma, mb;
  wire [E+M:0] finite;
  wire za, zb, ia, ib, na, nb;
  wire sa = a[E+M], sb = b[E+M] ^ (SUBTRACT != 0);
  tdcc_unpack #(E, M, 0) first (a, ea, ma, za, ia, na), second (b, eb, mb, zb, ib, nb);
  tdcc_sum #(E, M, M + 1) adder (sa, ea, ma, sb, eb, mb, finite);
  tdcc_special #(E, M) special (a, b, b, {na, nb, nb}, ia & ib & (sa ^ sb), ia | ib, ia ? sa : sb, finite, y);
endmodule

module tdcc_fmul #(parameter E = 8, M = 23) (input [E+M:0] a, b, output [E+M:0] y);
  wire signed [15:0] ea, eb;
  wire [M:0] ma, mb;
  wire [E+M:0] finite;
  wire za, zb, ia, ib, na, nb;
  wire sign = a[E+M] ^ b[E+M];
  tdcc_unpack #(E, M, 0) first (a, ea, ma, za, ia, na), second (b, eb, mb, zb, ib, nb);
  wire [2*M+1:0] product = ma * mb;
  tdcc_round #(E, M, 2 * M + 2) rounder (sign, ea + eb, product, finite);
  tdcc_special #(E, M) special (a, b, b, {na, nb, nb}, ia & zb | za & ib, ia | ib, sign, finite, y);
endmodule

module tdcc_fma #(parameter E = 8, M = 23) (input [E+M:0] a, b, c, output [E+M:0] y);
  wire signed [15:0] ea, eb, ec;
  wire [M:0] ma, mb, mc;
  wire [E+M:0] finite;
  wire za, zb, zc, ia, ib, ic, na, nb, nc;
  wire sign = a[E+M] ^ b[E+M];
  tdcc_unpack #(E, M) first (a, ea, ma, za, ia, na), second (b, eb, mb, zb, ib, nb), third (c, ec, mc, zc, ic, nc);
  wire [2*M+1:0] product = ma * mb;
  wire low = ~product[2*M+1];
  wire signed [15:0] ep = ea + eb - low, lowered = ec - (M + 1);
  tdcc_sum #(E, M, 2 * M + 2) adder (sign, ep, product << low, c[E+M], lowered, {mc, {M + 1{1'b0}}}, finite);
  wire invalid = ia & zb | za & ib | (ia | ib) & ic & (sign ^ c[E+M]);
  tdcc_special #(E, M) special (a, b, c, {na, nb, nc}, invalid, ia | ib | ic, ic ? c[E+M] : sign, finite, y);
endmodule

module tdcc_fdiv #(parameter E = 8, M = 23) (input [E+M:0] a, b, output [E+M:0] y);
  wire signed [15:0] ea, eb;
  wire [M:0] ma, mb;
  wire [E+M:0] finite;
  wire za, zb, ia, ib, na, nb;
  wire sign = a[E+M] ^ b[E+M];
  tdcc_unpack #(E, M) first (a, ea, ma, za, ia, na), second (b, eb, mb, zb, ib, nb);
  reg [M+3:0] quotient;
  reg [M+1:0] rest;
  integer i;
  always @* begin
    rest = ma;
    for (i = M + 3; i >= 0; i = i - 1) begin
      quotient[i] = rest >= mb;
      rest = (quotient[i] ? rest - mb : rest) << 1;
    end
  end
  wire signed [15:0] exponent = ea - eb - (M + 4);
  tdcc_round #(E, M, M + 5) rounder (sign, exponent, ib ? {M + 5{1'b0}} : {quotient, |rest}, finite);
  tdcc_special #(E, M) special (a, b, b, {na, nb, nb}, ia & ib | za & zb, ia | zb, sign, finite, y);
endmodule

module tdcc_fsqrt #(parameter E = 8, M = 23) (input [E+M:0] a, output [E+M:0] y);
  wire signed [15:0] ea;
  wire [M:0] ma;
  wire [E+M:0] finite;
  wire za, ia, na;
  tdcc_unpack #(E, M) first (a, ea, ma, za, ia, na);
  wire signed [15:0] scaled = ea - (M + 5);
  wire [2*M+7:0] radicand = {ma, {M + 5{1'b0}}} << scaled[0];
  reg [M+3:0] root;
  reg [M+6:0] rest;
  integer i;
  always @* begin
    root = 0;
    rest = 0;
    for (i = M + 3; i >= 0; i = i - 1) begin
      rest = {rest, radicand[2*i+:2]};
      root = {root, rest >= {root, 2'b01}};
      if (root[0]) rest = rest - {root[M+3:1], 2'b01};
    end
  end
  wire signed [15:0] exponent = (scaled >>> 1) - 1;
  tdcc_round #(E, M, M + 5) rounder (a[E+M], exponent, {root, |rest}, finite);
  tdcc_special #(E, M) special (a, a, a, {3{na}}, a[E+M] & ~za, ia, 1'b0, finite, y);
endmodule

// To a float with TE bits of exponent and TM of fraction.
module tdcc_resize #(parameter E = 8, M = 23, TE = 11, TM = 52) (input [E+M:0] a, output [TE+TM:0] y);
  wire signed [15:0] ea;
  wire [M:0] ma;
  wire [TE+TM:0] finite;
  wire za, ia, na;
  tdcc_unpack #(E, M, 0) first (a, ea, ma, za, ia, na);
  tdcc_round #(TE, TM, M + 1) rounder (a[E+M], ea, ma, finite);
  wire [M+TM-1:0] payload = {a[M-1:0] | {na, {M - 1{1'b0}}}, {TM{1'b0}}};
  assign y = ia | na ? {a[E+M], {TE{1'b1}}, payload[M+TM-1:M]} : finite;
endmodule

module tdcc_from_integer #(parameter E = 8, M = 23, W = 32, SIGNED = 1) (input [W-1:0] a, output [E+M:0] y);
  wire sign = SIGNED && a[W-1];
  tdcc_round #(E, M, W) rounder (sign, 16'sd0, sign ? -a : a, y);
endmodule

// What does not fit W signed bits gives the most negative number. Without SIGNED, a positive
// number may use the top bit too, and one that is larger still gives 0.
module tdcc_to_integer #(parameter E = 8, M = 23, W = 32, SIGNED = 1) (input [E+M:0] a, output [W-1:0] y);
  wire signed [15:0] ea;
  wire [M:0] ma;
  wire za, ia, na;
  tdcc_unpack #(E, M, 0) first (a, ea, ma, za, ia, na);
  wire signed [15:0] top = ea + M;
  wire [W+M-1:0] shifted = ma << top[5:0];
  wire [W-1:0] whole = top < 0 ? 0 : shifted[W+M-1:M];
  assign y = !SIGNED && !a[E+M] && !na ? (top < W ? whole : 0)
           : top >= W - 1 ? {1'b1, {W - 1{1'b0}}} : a[E+M] ? -whole : whole;
endmodule

// y is {unordered, greater, equal, less}, of which one holds.
module tdcc_fcompare #(parameter E = 8, M = 23) (input [E+M:0] a, b, output [3:0] y);
  wire [E+M-1:0] ma = a[E+M-1:0], mb = b[E+M-1:0], infinity = {{E{1'b1}}, {M{1'b0}}};
  assign y = ma > infinity || mb > infinity ? 4'b1000
           : a == b || ~|{ma, mb} ? 4'b0010
           : (a[E+M] == b[E+M] ? (ma < mb) ^ a[E+M] : a[E+M]) ? 4'b0001 : 4'b0100;
endmodule
