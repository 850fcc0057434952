-- Coroutines, errors, closures and variable arguments.
local scale = tonumber(arg[1])

local function permutations(items, n)
  if n <= 1 then return coroutine.yield(items) end
  for i = 1, n do
    items[n], items[i] = items[i], items[n]
    permutations(items, n - 1)
    items[n], items[i] = items[i], items[n]
  end
end
local weight = 0
for _ = 1, scale do
  for items in coroutine.wrap(function() permutations({ 1, 2, 3, 4, 5, 6, 7, 8 }, 8) end) do
    weight = weight + items[1] * items[8]
  end
end
print("permutations", weight)

local caught, closed = 0, 0
local guard = setmetatable({}, { __close = function() closed = closed + 1 end })
local function risky(i)
  local _ <close> = guard
  if i % 3 == 0 then error({ code = i }) end
  return i % 5 == 0 and i + nil or i
end
for i = 1, 20000 * scale do
  local ok, value = pcall(risky, i)
  if not ok then caught = caught + (type(value) == "table" and value.code or 1) end
end
print("errors", caught, closed, select(2, pcall(string.rep)), coroutine.resume(coroutine.create(error), "out", 0))

local function adder(...)
  local sum = 0
  for i = 1, select("#", ...) do sum = sum + select(i, ...) end
  return function(more) sum = sum + more return sum end
end
local total = 0
for i = 1, 40000 * scale do total = total + adder(i, 2, table.unpack({ 3, 4 }))(1) end
print("closures", total, (pcall(function() local function deep() return 1 + deep() end deep() end)))
