#pragma once

/* Monotonic seconds, comparable between processes. Deadlines are values of this clock. */
double clock_now(void);
