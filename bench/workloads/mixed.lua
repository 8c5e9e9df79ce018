-- Calls, tables, strings, closures, coroutines and the collector, in about equal parts.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end

local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function count(node)
  return node[1] and 1 + count(node[1]) + count(node[2]) or 1
end

local function words(n)
  local seen, list = {}, {}
  for i = 1, n do
    local word = string.format("%x", i * 7919 % 10007):rep(2):gsub("%d", "_")
    seen[word] = (seen[word] or 0) + 1
  end
  for word in pairs(seen) do list[#list + 1] = word end
  table.sort(list, function(a, b) return a > b end)
  return #table.concat(list, " ")
end

local function relay(n)
  local sum = 0
  for value in coroutine.wrap(function() for i = 1, n do coroutine.yield(i / 2) end end) do
    sum = sum + math.floor(value)
  end
  return sum
end

local function compile(n)
  local sum = 0
  for i = 1, n do
    sum = sum + load("local t = {x = " .. i .. "} if t.x % 2 == 0 then return 1 end return 2")()
  end
  return sum
end

local scale = tonumber(arg[1] or 1)
for _ = 1, scale do
  print(fib(25), count(tree(15)), words(20000), relay(60000), compile(3000))
end
