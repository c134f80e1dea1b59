/* A data logger, small enough to check by eye, with one of each thing that makes a stack depth no bound. */
typedef struct Node { const struct Node *left, *right; int value; } Node;
typedef void (*Sink)(const char *, int);

#define KEEP __attribute__((noinline))
void flash_write(const char *bytes, int count); /* in the vendor's library */
volatile char uart_data;
const Node *volatile readings;

KEEP void to_uart(const char *text, int count) {
  while (count--) uart_data = *text++;
}

KEEP void to_flash(const char *text, int count) {
  char page[256];
  for (int i = 0; i < 256; i++) page[i] = i < count ? text[i] : 0xff;
  flash_write(page, 256);
}

Sink volatile sink = to_uart;

KEEP static void emit(int value) {
  char text[32];
  int count = 0;
  do text[count++] = '0' + (value & 7); while (value >>= 3);
  sink(text, count);
}

KEEP void walk(const Node *node) {
  if (!node) return;
  walk(node->left);
  walk(node->right);
  emit(node->value);
  uart_data = '\n';
}

void tick_handler(void) {
  char mark[8] = {'t', uart_data};
  to_uart(mark, 2);
  uart_data = 0;
}

void log_task(void) {
  for (;;) walk(readings);
}
