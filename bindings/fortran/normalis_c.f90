! The C structures, enumerators and functions, as they are. Programs use the module `normalis`.
! tests/bindings/test_drift.py holds this file to the headers.
module normalis_c
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: NRM_OK = 0, NRM_ERROR_ARGUMENT = 1, NRM_ERROR_INDEX = 2, NRM_ERROR_FACE = 3
    enumerator :: NRM_ERROR_LIMIT = 4, NRM_ERROR_ISA = 5, NRM_ERROR_MEMORY = 6
    enumerator :: NRM_FORMAT_F32 = 0, NRM_FORMAT_F64 = 1
    enumerator :: NRM_INDEX_U32 = 0, NRM_INDEX_U16 = 1, NRM_INDEX_U64 = 2
    enumerator :: NRM_ISA_AUTO = 0, NRM_ISA_REFERENCE = 1, NRM_ISA_SSE2 = 2, NRM_ISA_AVX2 = 3
    enumerator :: NRM_ISA_AVX512 = 4, NRM_ISA_NEON = 5
    enumerator :: NRM_WEIGHT_AREA = 0, NRM_WEIGHT_UNIFORM = 1, NRM_WEIGHT_ANGLE = 2
    enumerator :: NRM_WEIGHT_AREA_ANGLE = 3, NRM_WEIGHT_MAX = 4
  end enum

  type, bind(c) :: nrm_input
    type(c_ptr) :: x = c_null_ptr, y = c_null_ptr, z = c_null_ptr
    integer(c_size_t) :: stride = 0
    integer(c_int) :: format = NRM_FORMAT_F32
  end type

  type, bind(c) :: nrm_output
    type(c_ptr) :: x, y, z
    integer(c_size_t) :: stride
    integer(c_int) :: format
  end type

  type, bind(c) :: nrm_face_output
    type(nrm_output) :: normals
    type(c_ptr) :: areas = c_null_ptr, plane_offsets = c_null_ptr
  end type

  type, bind(c) :: nrm_sums
    type(c_ptr) :: values
    integer(c_int) :: format
  end type

  type, bind(c) :: nrm_list
    type(c_ptr) :: numbers = c_null_ptr
    integer(c_size_t) :: count = 0
    integer(c_int) :: index_base = 1
  end type

  type, bind(c) :: nrm_mesh
    type(c_ptr) :: indices = c_null_ptr
    integer(c_size_t) :: face_count = 0, vertex_count = 0, face_size = 0
    type(c_ptr) :: face_offsets = c_null_ptr
    integer(c_int) :: index_type = NRM_INDEX_U32, offset_type = NRM_INDEX_U32, index_base = 1
    type(c_ptr) :: position_indices = c_null_ptr
    integer(c_size_t) :: position_count = 0
    type(c_ptr) :: normal_groups = c_null_ptr
    type(nrm_input) :: rest = nrm_input(), uvs = nrm_input(), authored_normals = nrm_input()
  end type

  type, bind(c) :: nrm_scheduler
    type(c_funptr) :: run = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
    integer(c_int) :: workers = 0
  end type

  type, bind(c) :: nrm_options
    integer(c_int) :: weight = NRM_WEIGHT_AREA, threads = 0, isa = NRM_ISA_AUTO
    logical(c_bool) :: clockwise = .false., unnormalized = .false., v_down = .false.
    real(c_double) :: fallback(3) = 0
    type(c_ptr) :: allocator = c_null_ptr, workspace = c_null_ptr
    type(nrm_scheduler) :: scheduler = nrm_scheduler()
    logical(c_bool) :: partial_updates = .false., skip_unused = .false.
  end type

  type, bind(c) :: nrm_report
    integer(c_size_t) :: undefined = 0
    integer(c_int) :: isa = NRM_ISA_AUTO, threads = 0
    type(c_ptr) :: cause = c_null_ptr
    integer(c_size_t) :: face = 0
    integer(c_int64_t) :: value = 0
    integer(c_size_t) :: item = 0
  end type

  interface
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    type(c_ptr) function c_status_text(status) bind(c, name="nrm_status_text")
      import
      integer(c_int), value :: status
    end function

    integer(c_int) function c_normals(mesh, positions, normals, options, report) &
        bind(c, name="nrm_normals")
      import
      type(nrm_mesh), intent(in) :: mesh
      type(nrm_input), value :: positions
      type(nrm_output), value :: normals
      type(nrm_options), intent(in), optional :: options
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_face_normals(mesh, positions, faces, options, report) &
        bind(c, name="nrm_face_normals")
      import
      type(nrm_mesh), intent(in) :: mesh
      type(nrm_input), value :: positions
      type(nrm_face_output), value :: faces
      type(nrm_options), intent(in), optional :: options
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_plan_create(mesh, options, plan, report) &
        bind(c, name="nrm_plan_create")
      import
      type(nrm_mesh), intent(in) :: mesh
      type(nrm_options), intent(in), optional :: options
      type(c_ptr), intent(out) :: plan
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_plan_normals(plan, positions, normals, report) &
        bind(c, name="nrm_plan_normals")
      import
      type(c_ptr), value :: plan
      type(nrm_input), value :: positions
      type(nrm_output), value :: normals
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_accumulate(mesh, positions, sums, options, report) &
        bind(c, name="nrm_accumulate")
      import
      type(nrm_mesh), intent(in) :: mesh
      type(nrm_input), value :: positions
      type(nrm_sums), value :: sums
      type(nrm_options), intent(in), optional :: options
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_plan_accumulate(plan, positions, sums, report) &
        bind(c, name="nrm_plan_accumulate")
      import
      type(c_ptr), value :: plan
      type(nrm_input), value :: positions
      type(nrm_sums), value :: sums
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_finish(sums, vertex_count, only, normals, options, report) &
        bind(c, name="nrm_finish")
      import
      type(nrm_sums), value :: sums
      integer(c_size_t), value :: vertex_count
      type(nrm_list), intent(in), optional :: only
      type(nrm_output), value :: normals
      type(nrm_options), intent(in), optional :: options
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_used_vertices(mesh, vertices, count, options, report) &
        bind(c, name="nrm_used_vertices")
      import
      type(nrm_mesh), intent(in) :: mesh
      type(c_ptr), value :: vertices
      integer(c_size_t), intent(out) :: count
      type(nrm_options), intent(in), optional :: options
      type(nrm_report), intent(out), optional :: report
    end function

    integer(c_int) function c_nodal_areas(mesh, positions, areas, format, options, report) &
        bind(c, name="nrm_nodal_areas")
      import
      type(nrm_mesh), intent(in) :: mesh
      type(nrm_input), value :: positions
      type(c_ptr), value :: areas
      integer(c_int), value :: format
      type(nrm_options), intent(in), optional :: options
      type(nrm_report), intent(out), optional :: report
    end function

    subroutine c_plan_destroy(plan) bind(c, name="nrm_plan_destroy")
      import
      type(c_ptr), value :: plan
    end subroutine
  end interface

  abstract interface
    integer(c_int) function c_derivative(mesh, positions, factor, product, options, report) bind(c)
      import
      type(nrm_mesh), intent(in) :: mesh
      type(nrm_input), value :: positions, factor
      type(nrm_output), value :: product
      type(nrm_options), intent(in), optional :: options
      type(nrm_report), intent(out), optional :: report
    end function
  end interface

  procedure(c_derivative), bind(c, name="nrm_normals_jvp") :: c_normals_jvp
  procedure(c_derivative), bind(c, name="nrm_normals_vjp") :: c_normals_vjp
  procedure(c_derivative), bind(c, name="nrm_face_normals_jvp") :: c_face_normals_jvp
  procedure(c_derivative), bind(c, name="nrm_face_normals_vjp") :: c_face_normals_vjp
end module
