class Sample {
  static int fee(boolean late, boolean big, boolean member) {
    boolean urgent = late && big;
    if (urgent || !member) {
      return 5;
    }
    return 0;
  }

  static boolean retry(int tries, int limit) {
    if (tries >= limit) {
      log("stop");
    } else {
      log("again");
    }
    log("done");
    return tries < limit && limit > 0;
  }

  static long kind(int code, java.util.Deque<Integer> rest) {
    while (!rest.isEmpty() && rest.peek() == code) rest.pop();
    switch (code) {
      case 1, 2 -> {
        return rest.stream().filter(next -> next > code).count();
      }
      default -> log("other");
    }
    return 0;
  }
}
