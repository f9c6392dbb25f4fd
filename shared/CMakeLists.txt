stint_add_layers(stint_shared stint_libraries "base platform"
  "slicing format store protocol plan plan/stored journal journal/stored")
