tesela_layer(tesela_c routines.cpp sparse.cpp status.cpp translate.cpp)
target_sources(tesela PRIVATE $<TARGET_OBJECTS:tesela_c>)
