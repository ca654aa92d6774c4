! Normalis for Fortran: the C calls of the same names, on arrays whose shapes are checked, with
! indices from 1. docs/fortran.md shows their use.
!
! Views pass by value: INTENT(IN) would let a compiler assume that what they point to is unchanged.
module normalis
  use, intrinsic :: iso_c_binding
  use normalis_c
  use normalis_arrays
  implicit none
  private
  public :: nrm_mesh, nrm_options, nrm_report, nrm_plan, nrm_array, nrm_view
  public :: nrm_faces, nrm_polygons
  public :: nrm_normals, nrm_face_normals, nrm_plan_create, nrm_plan_normals, nrm_plan_destroy
  public :: nrm_accumulate, nrm_plan_accumulate, nrm_finish, nrm_used_vertices, nrm_nodal_areas
  public :: nrm_normals_jvp, nrm_normals_vjp, nrm_face_normals_jvp, nrm_face_normals_vjp
  public :: nrm_message, NRM_OK, NRM_ERROR_ARGUMENT, NRM_ERROR_INDEX, NRM_ERROR_FACE
  public :: NRM_ERROR_LIMIT, NRM_ERROR_ISA, NRM_ERROR_MEMORY
  public :: NRM_WEIGHT_AREA, NRM_WEIGHT_UNIFORM, NRM_WEIGHT_ANGLE, NRM_WEIGHT_AREA_ANGLE
  public :: NRM_WEIGHT_MAX, NRM_ISA_AUTO, NRM_ISA_REFERENCE, NRM_ISA_SSE2, NRM_ISA_AVX2
  public :: NRM_ISA_AVX512, NRM_ISA_NEON

  type :: nrm_plan
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(c_size_t) :: position_count = 0, vertex_count = 0
  end type

contains

  integer(c_size_t) function position_count(mesh)
    type(nrm_mesh), intent(in) :: mesh
    position_count = mesh%vertex_count
    if (c_associated(mesh%position_indices)) position_count = mesh%position_count
  end function

  integer function nrm_normals(mesh, positions, normals, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, normals
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = NRM_OK
    call check_view(positions, 3, position_count(mesh), status, report)
    call check_view(normals, 3, mesh%vertex_count, status, report)
    if (status /= NRM_OK) return
    status = c_normals(mesh, positions%c, as_output(normals), options, report)
  end function

  integer function nrm_face_normals(mesh, positions, normals, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, normals
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = NRM_OK
    call check_view(positions, 3, position_count(mesh), status, report)
    call check_view(normals, 3, mesh%face_count, status, report)
    if (status /= NRM_OK) return
    status = c_face_normals(mesh, positions%c, nrm_face_output(as_output(normals)), options, report)
  end function

  ! Destroys the plan that the variable held before, if any.
  integer function nrm_plan_create(mesh, plan, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_plan), intent(inout) :: plan
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    call nrm_plan_destroy(plan)
    status = c_plan_create(mesh, options, plan%handle, report)
    plan%position_count = position_count(mesh)
    plan%vertex_count = mesh%vertex_count
  end function

  subroutine nrm_plan_destroy(plan)
    type(nrm_plan), intent(inout) :: plan
    call c_plan_destroy(plan%handle)
    plan = nrm_plan()
  end subroutine

  integer function nrm_plan_normals(plan, positions, normals, report) result(status)
    type(nrm_plan), intent(in) :: plan
    type(nrm_array), value :: positions, normals
    type(nrm_report), intent(out), optional :: report
    status = NRM_OK
    call check_view(positions, 3, plan%position_count, status, report)
    call check_view(normals, 3, plan%vertex_count, status, report)
    if (status /= NRM_OK) return
    status = c_plan_normals(plan%handle, positions%c, as_output(normals), report)
  end function

  integer function nrm_plan_accumulate(plan, positions, sums, report) result(status)
    type(nrm_plan), intent(in) :: plan
    type(nrm_array), value :: positions, sums
    type(nrm_report), intent(out), optional :: report
    status = NRM_OK
    call check_view(positions, 3, plan%position_count, status, report)
    call check_view(sums, 4, plan%vertex_count, status, report)
    if (status /= NRM_OK) return
    status = c_plan_accumulate(plan%handle, positions%c, as_sums(sums), report)
  end function

  integer function nrm_accumulate(mesh, positions, sums, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, sums
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = NRM_OK
    call check_view(positions, 3, position_count(mesh), status, report)
    call check_view(sums, 4, mesh%vertex_count, status, report)
    if (status /= NRM_OK) return
    status = c_accumulate(mesh, positions%c, as_sums(sums), options, report)
  end function

  ! Finishes every column of the sums, or only those listed.
  integer function nrm_finish(sums, normals, options, report, only) result(status)
    type(nrm_array), value :: sums, normals
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    integer(c_int32_t), intent(in), optional, contiguous, target :: only(:)
    type(nrm_list), allocatable :: list ! an absent argument while it is not allocated
    status = NRM_OK
    call check_view(sums, 4, sums%count, status, report)
    call check_view(normals, 3, sums%count, status, report)
    if (status /= NRM_OK) return
    if (present(only)) then
      list = nrm_list(count=size(only, kind=c_size_t))
      if (list%count > 0) list%numbers = c_loc(only)
    end if
    status = c_finish(as_sums(sums), sums%count, list, as_output(normals), options, report)
  end function

  integer function nrm_used_vertices(mesh, vertices, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    integer(c_int32_t), allocatable, intent(out) :: vertices(:)
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    integer(c_int32_t), allocatable, target :: room(:) ! whose unused pages are never touched
    integer(c_size_t) :: count
    allocate (room(max(mesh%vertex_count, 1_c_size_t)), stat=status)
    status = merge(NRM_OK, NRM_ERROR_MEMORY, status == 0)
    if (status == NRM_OK) status = c_used_vertices(mesh, c_loc(room), count, options, report)
    if (status == NRM_OK) vertices = room(:count)
  end function

  integer function nrm_nodal_areas(mesh, positions, areas, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, areas
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = NRM_OK
    call check_view(positions, 3, position_count(mesh), status, report)
    call check_view(areas, 1, mesh%vertex_count, status, report)
    if (status /= NRM_OK) return
    status = c_nodal_areas(mesh, positions%c, areas%c%x, areas%c%format, options, report)
  end function

  integer function derivative(c_call, mesh, positions, factor, factor_count, &
                              product, product_count, options, report) result(status)
    procedure(c_derivative) :: c_call
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, factor, product
    integer(c_size_t), intent(in) :: factor_count, product_count
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = NRM_OK
    call check_view(positions, 3, position_count(mesh), status, report)
    call check_view(factor, 3, factor_count, status, report)
    call check_view(product, 3, product_count, status, report)
    if (status /= NRM_OK) return
    status = c_call(mesh, positions%c, factor%c, as_output(product), options, report)
  end function

  integer function nrm_normals_jvp(mesh, positions, motion, change, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, motion, change
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = derivative(c_normals_jvp, mesh, positions, motion, position_count(mesh), &
                        change, mesh%vertex_count, options, report)
  end function

  integer function nrm_normals_vjp(mesh, positions, seed, gradient, options, report) result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, seed, gradient
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = derivative(c_normals_vjp, mesh, positions, seed, mesh%vertex_count, &
                        gradient, position_count(mesh), options, report)
  end function

  integer function nrm_face_normals_jvp(mesh, positions, motion, change, options, report) &
      result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, motion, change
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = derivative(c_face_normals_jvp, mesh, positions, motion, position_count(mesh), &
                        change, mesh%face_count, options, report)
  end function

  integer function nrm_face_normals_vjp(mesh, positions, seed, gradient, options, report) &
      result(status)
    type(nrm_mesh), intent(in) :: mesh
    type(nrm_array), value :: positions, seed, gradient
    type(nrm_options), intent(in), optional :: options
    type(nrm_report), intent(out), optional :: report
    status = derivative(c_face_normals_vjp, mesh, positions, seed, mesh%face_count, &
                        gradient, position_count(mesh), options, report)
  end function

  function from_c(text) result(copy)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: copy
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(text, letters, [c_length(text)])
    copy = transfer(letters, repeat(" ", size(letters)))
  end function

  ! A sentence on what went wrong. It counts faces from 1, where the report counts them from 0.
  function nrm_message(status, report) result(message)
    integer, intent(in) :: status
    type(nrm_report), intent(in), optional :: report
    character(:), allocatable :: message
    character(60) :: place
    message = from_c(c_status_text(int(status, c_int)))
    if (.not. present(report)) return
    if (c_associated(report%cause)) message = from_c(report%cause)
    if (status == NRM_ERROR_INDEX .or. status == NRM_ERROR_FACE) then
      write (place, '(" (number ", i0, " has ", i0, ")")') report%face + 1, report%value
      message = message // trim(place)
    end if
  end function
end module
