-- SPDX-License-Identifier: GPL-2.0-only
-- Usage: lua train.lua [ROUNDS]
-- A workload that reaches most of the interpreter. It prints a checksum for each part.

local state = 1
local function random(limit)
	state = (state * 1103515245 + 12345) % 0x80000000
	return state // 256 % limit + 1
end

local function text()
	local words, counts, sum = {}, {}, 0

	for i = 1, 120 do
		words[i] = string.char(96 + random(26), 96 + random(5)):rep(random(4))
	end
	local line = table.concat(words, " "):gsub("(%a)a", "%1%1"):upper()
	for word in line:gmatch("%u+") do
		counts[word] = (counts[word] or 0) + 1
	end
	for word, count in pairs(counts) do
		sum = sum + #word * count * word:byte()
	end
	return sum
end

local function sorting()
	local values = {}

	for i = 1, 100 do
		values[i] = random(10000)
	end
	table.sort(values, function(a, b) return a > b end)
	return values[10] - values[90]
end

local Node = {}
Node.__index = Node

function Node.grow(depth)
	if depth == 0 then
		return setmetatable({ value = random(100) }, Node)
	end
	return setmetatable({ left = Node.grow(depth - 1), right = Node.grow(depth - 1) }, Node)
end

function Node:sum()
	return self.value or self.left:sum() + self.right:sum()
end

local function trees()
	return Node.grow(6):sum()
end

local function primes()
	local composite, sum, limit = {}, 0, 300 + random(200)

	for i = 2, limit do
		if not composite[i] then
			sum = sum + i
			for multiple = i * i, limit, i do
				composite[multiple] = true
			end
		end
	end
	return sum
end

local function compiling()
	local lines = { "local x = 0" }

	for i = 2, 12 do
		lines[i] = ("if x %% %d == 0 then x = x + %d else x = x * 2 + 1 end")
			:format(random(7), random(99))
	end
	return load(table.concat(lines, "\n") .. " return x")()
end

local parts, sums = { text, sorting, trees, primes, compiling }, { 0, 0, 0, 0, 0 }

for _ = 1, tonumber(arg[1] or 250) do
	for i, part in ipairs(parts) do
		sums[i] = (sums[i] * 31 + part()) % 1000000007
	end
end
print(table.unpack(sums))
