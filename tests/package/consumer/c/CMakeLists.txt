project(c_consumer LANGUAGES C)
add_consumers(c ../consumer.c)
