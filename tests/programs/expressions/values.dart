import 'dart:convert';
import 'dart:math';
import 'dart:math' as math;
import 'dart:typed_data';

const limit = 10, unused = 0;
const double rate = 2;
const names = ['ada', 'bob'];

enum Color { red, green, blue; static const usual = green; }

enum Coin {
  small(1), large(50);
  const Coin(this.cents);
  final int cents;
  String toString() => '$cents cents';
}

mixin Tagged {}

abstract class Shape {
  static const sides = limit ~/ 3;
  int size = 1;
}

class Square extends Shape with Tagged implements Comparable<Square> {
  Square? next;
  late int area;
  int compareTo(Square other) => 0;
}

class Doubled extends Shape {
  int get size => 2 * super.size;
}

class Money {
  final int cents;
  Money(this.cents);
  bool operator ==(Object other) => other is Money && other.cents == cents;
  int get hashCode => cents;
}

void tell(Object? Function() expression) {
  try {
    print(jsonEncode(expression().toString()));
  } catch (_) {
    print('null');
  }
}

void main() {
  var x = -7, y = 3, zero = 0, most = 9223372036854775807, odd = 9007199254740993;
  var half = 0.5, two = 2.0, minus = -2.75, huge = 1e21, nan = 0 / 0, yes = true;
  var name = 'ada', blank = '', words = ' One,two  É ', face = 'a😀b', long = 'ab' * 100;
  int? none = yes ? null : 1, some = yes ? 4 : null;
  double? price = yes ? null : 1.5;
  var xs = [3, -1, 2, 3], same = xs, twin = [3, -1, 2, 3], empty = <int>[], bytes = Uint8List.fromList([1, 200]);
  var tags = ['b', 'a', ''], odds = {5, 1, 3}, stock = {'ada': 2, 'b': -1, long: 9}, byNumber = <num, int>{1: 10, 2.0: 20};
  var color = Color.green, coin = Coin.large, byColor = {Color.red: 1, Color.green: 2};
  var square = Square()..next = Square(), alias = square, doubled = Doubled();
  var money = Money(5), change = Money(5), pair = (1, 'a'), point = (x: 1, y: 2);
  Square? nobody = yes ? null : square;
  Object thing = square, number = 1.0, text = name;
  var expressions = <Object? Function()>[];
  expressions.addAll([/* stop here */]);
  expressions.forEach(tell);
}
