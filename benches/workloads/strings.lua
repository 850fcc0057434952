-- Patterns, formatting, concatenation, and Lua's own compiler.
local scale = tonumber(arg[1])

local syllables, words, seed = { "ka", "ri", "to", "zen", "mu", "é", "shi", "lo" }, {}, 7
for i = 1, 10000 * scale do
  local word = ""
  for _ = 0, i % 4 do
    seed = (seed * 48271) % 2147483647
    word = word .. syllables[seed % #syllables + 1]
  end
  words[i] = i % 9 == 0 and string.format("%s=%.3f", word, seed / 1e6) or word
end
local text = table.concat(words, " ")
print("text", #text, utf8.len(text))

local numbers = 0
for _, number in text:gmatch("(%a+)=([%d.]+)") do numbers = numbers + tonumber(number) end
local swapped, swaps = text:gsub("(%w+) (%w+)", "%2 %1")
local capitals = swapped:gsub("%f[%a]%l", string.upper)
print("patterns", string.format("%.3f", numbers), swaps, capitals:sub(-40), capitals:find("ZenZen", 1, true))

local hash = 0
for i = 1, #text, 2 do hash = (hash * 31 + text:byte(i)) & 0xFFFFFFFF end
for i = 1, 10000 * scale do hash = hash ~ string.unpack("<i4", string.pack(">I2s1", i & 0xFFFF, tostring(i))) end
print("bytes", hash)

local result = 0
for i = 1, 2000 * scale do
  local source = ("local t = {%d, n = 'x'} for k = 1, 3 do if k > 1 then t[k] = t[k - 1] * k end end return t[3]"):format(i)
  result = result + load(source)()
end
print("compiled", result, load("return 1 +"))
