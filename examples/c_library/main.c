/* It is valid C++ too. */
#include <geometry.h>
#include <stdio.h>

int main(void) {
  double xs[] = {0, 4, 4, 0, 2, 1}, ys[] = {0, 0, 4, 4, 2, 3};
  printf("area %g, corners %d\n", triangle_area(3, 4, 5), (int)geometry_hull_size(xs, 6, ys, 6));
  triangle_area(1, 1, 5);
  if (geometry_last_error()) printf("failed: %s\n", geometry_last_error());
  return 0;
}
