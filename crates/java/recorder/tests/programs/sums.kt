package demo

data class Pair(val left: Int, var right: String)

fun main() {
    val numbers = mutableListOf(3, 1, 2)
    var total = 0
    numbers.forEach { total += it }
    numbers.sort()
    val pair = Pair(total, "a")
    pair.right += "b"
    println(pair)
}
