class Shape {
  int size = 1;
  void show() {
    print(size);
  }
}

class Doubled extends Shape {
  int get size => 2 * super.size;
}

void main() {
  Doubled().show();
  Shape().show();
}
