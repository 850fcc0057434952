-- Integer and floating-point arithmetic in loops, and calls.
local scale = tonumber(arg[1])

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
local total = 0
for _ = 1, scale do total = total + fibonacci(25) end
print("fibonacci", total)

local inside, side = 0, 60 + 14 * scale
for row = 0, side - 1 do
  for column = 0, side - 1 do
    local a, b, x, y, step = 3 * column / side - 2, 2 * row / side - 1, 0.0, 0.0, 0
    while step < 100 and x * x + y * y < 4 do x, y, step = x * x - y * y + a, 2 * x * y + b, step + 1 end
    if step == 100 then inside = inside + 1 end
  end
end
print("mandelbrot", inside)

local state, mixed = 88172645463325252, 0
for i = 1, 100000 * scale do
  state = state ~ (state << 13)
  state = state ~ (state >> 7)
  state = state ~ (state << 17)
  mixed = (mixed + state // i) % 1000000007
end
print("xorshift", state, mixed)

local area = 0.0
for i = 1, 30000 * scale do area = area + math.sin(i / 100) * math.sqrt(i) + i % 2.5 - math.floor(i / 3.7) end
print(string.format("area %.10g %a", area, 0.1), 1 / 0, -1 // 0.0, math.mininteger // -1, 2 ^ 53 | 0, -7 % 3)
