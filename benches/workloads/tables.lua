-- Arrays, hash tables, sorting, metatables and the collector.
local scale = tonumber(arg[1])

local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
local function count(node) return node[1] and 1 + count(node[1]) + count(node[2]) or 1 end
local nodes = 0
for _ = 1, 3 * scale do nodes = nodes + count(tree(13)) end
print("trees", nodes)

local limit, composite, primes = 100000 * scale, {}, 0
for n = 1, limit do composite[n] = false end
for n = 2, limit do
  if not composite[n] then
    primes = primes + 1
    for multiple = n * n, limit, n do composite[multiple] = true end
  end
end
print("primes", primes)

local values, seed = {}, 1
for i = 1, 10000 * scale do
  seed = (seed * 1103515245 + 12345) % 2147483648
  values[i] = seed
end
table.sort(values, function(a, b) return a % 1000 < b % 1000 or a % 1000 == b % 1000 and a < b end)
print("sorted", values[1], values[#values // 2], values[#values])

local seen, sum = {}, 0
for i, value in ipairs(values) do seen[value % 5003 + 0.5], seen["k" .. value % 7001] = i, -i end
for _, i in pairs(seen) do sum = sum + i end
print("hashed", sum)

local Vector = {}
Vector.__index = Vector
Vector.__add = function(a, b) return setmetatable({ x = a.x + b.x, y = a.y + b.y }, Vector) end
function Vector:dot(other) return self.x * other.x + self.y * other.y end
local position, step = setmetatable({ x = 0, y = 0 }, Vector), setmetatable({ x = 1, y = 0.25 }, Vector)
for _ = 1, 50000 * scale do position = position + step end
print("vectors", position:dot(step))
