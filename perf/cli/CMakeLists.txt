find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

set(shared output/chart.cpp output/csv.cpp output/html.cpp outputs.cpp report.cpp words.cpp)
set(bench bench/cells.cpp bench/formats.cpp bench/options.cpp bench/page.cpp bench/panels.cpp
  bench/run.cpp bench/table.cpp bench/tuning.cpp)
add_executable(tesela_cli ${shared} ${bench} arguments.cpp info.cpp main.cpp ranks.cpp)
set_target_properties(tesela_cli PROPERTIES OUTPUT_NAME tesela)
target_link_libraries(tesela_cli PRIVATE
  tesela_bench CLI11::CLI11 nlohmann_json::nlohmann_json $<$<BOOL:${TESELA_MPI}>:MPI::MPI_CXX>)
# These run once and take long to optimise.
set_source_files_properties(${shared} ${bench} arguments.cpp info.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

target_sources(tesela_cli PRIVATE profile/options.cpp profile/profile.cpp profile/text.cpp)
target_link_libraries(tesela_cli PRIVATE tesela_profiler)
set_source_files_properties(profile/options.cpp PROPERTIES COMPILE_OPTIONS -O0)

set(simulate simulate/candidates.cpp simulate/choose_program.cpp simulate/choose_routine.cpp
  simulate/graph.cpp simulate/options.cpp simulate/simulate.cpp)
target_sources(tesela_cli PRIVATE ${simulate} simulate/timelines.cpp)
target_link_libraries(tesela_cli PRIVATE tesela_simulation_files)
# As objects they are linked first. Otherwise they would get the -O0 copies of shared templates, and
# read a large graph at half the speed.
target_sources(tesela_cli PRIVATE $<TARGET_OBJECTS:tesela_simulation_files>)
set_source_files_properties(${simulate} PROPERTIES COMPILE_OPTIONS -O0)

set(train train/report.cpp train/train.cpp)
target_sources(tesela_cli PRIVATE ${train})
target_link_libraries(tesela_cli PRIVATE tesela_training)
set_source_files_properties(${train} PROPERTIES COMPILE_OPTIONS -O0)
if(TESELA_TRAIN)
  add_dependencies(tesela_cli tesela_torch)
endif()

set(predict predict/json.cpp predict/options.cpp predict/run.cpp predict/submission.cpp predict/text.cpp)
target_sources(tesela_cli PRIVATE ${predict} $<TARGET_OBJECTS:tesela_predict>)
target_link_libraries(tesela_cli PRIVATE tesela_predict)
set_source_files_properties(${predict} PROPERTIES COMPILE_OPTIONS -O0)

set(solve bench/cg.cpp solve/cg_report.cpp solve/dense_report.cpp)
target_sources(tesela_cli PRIVATE ${solve} solve/cg.cpp solve/dense.cpp solve/solve.cpp)
set_source_files_properties(${solve} PROPERTIES COMPILE_OPTIONS -O0)
