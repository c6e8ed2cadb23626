object Sums {
  def main(args: Array[String]): Unit = {
    val numbers = Array(3, 1, 2)
    var total = 0
    var i = 0
    while (i < numbers.length) {
      total += numbers(i)
      i += 1
    }
    scala.util.Sorting.quickSort(numbers)
    val label = total match {
      case 6 => "six"
      case _ => "other"
    }
    println(label)
  }
}
